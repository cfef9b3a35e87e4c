// Finds the cells near a code without scoring every centroid, so that the time for a row barely
// grows with the number of cells.
#pragma once

#include <nnclust/index/inverted_file/k_means.hpp>
#include <nnclust/index/inverted_file/probing.hpp>

namespace nnclust::detail {

/// Its centroids are the rows of an inverted file, whose cells are called groups here.
class TwoLevelQuantiser {
 public:
  TwoLevelQuantiser(Codes centroids, Run& run)
      : flat_(std::move(centroids)), file_(groups_of(flat_.centroids(), run)) {
    file_.add(this->centroids(), file_.quantiser().search(this->centroids(), 1, run), run);
  }

  std::size_t size() const { return flat_.size(); }
  const Codes& centroids() const { return flat_.centroids(); }

  /// An order in which cells that are near each other tend to be adjacent.
  Buffer<Index> cells_by_group() const {
    Buffer<Index> cells;
    for (const Cell& group : file_.cells())
      cells.insert(cells.end(), group.rows.begin(), group.rows.end());
    return cells;
  }

  /// The centroids that a search scores for one code, with each probe as some more. Two levels
  /// miss a few cells, so they are used only where they save half.
  static std::size_t cost_of_search(std::size_t cells, std::size_t width) {
    constexpr std::size_t kProbe = 60;
    const std::size_t groups = std::max<std::size_t>(groups_for(cells), 1);
    const std::size_t in_two_levels = groups + probes_for(width) * (cells / groups + kProbe);
    return 2 * in_two_levels < cells ? in_two_levels : cells;
  }

  /// `encode(range)` gives some of the `count` codes, on any thread.
  template <class Encode>
  NearestCells search(std::size_t count, Encode encode, std::size_t width, Run& run,
                      const char* stage = nullptr) const {
    constexpr std::size_t kMostInABatch = 2048;
    NearestCells found(count, width, size());
    const bool is_flat = cost_of_search(size(), width) == size();
    const auto worker = [&](Run::Ranges& ranges) {
      while (const Range batch = ranges.next()) {
        const Codes codes = encode(batch);
        const NearestCells own =
            is_flat ? flat_.search(codes, width, run) : search_groups(codes, width, run);
        std::copy(own.keys.begin(), own.keys.end(), &found.keys[batch.begin * found.width]);
      }
    };
    run.share(count, std::min(kMostInABatch, 1 + count / run.threads()), worker, stage);
    return found;
  }

  NearestCells search(const Codes& codes, std::size_t width, Run& run) const {
    const auto copy = [&](Range some) { return Codes(codes, counting(some)); };
    return search(codes.size(), copy, width, run);
  }

 private:
  static std::size_t groups_for(std::size_t cells) {
    return std::min(cells, static_cast<std::size_t>(2 * std::sqrt(static_cast<double>(cells))));
  }
  static std::size_t probes_for(std::size_t width) { return 4 + width / 4; }

  /// The centroids must be in no order, so that the first few are a fair sample.
  static CoarseQuantiser groups_of(const Codes& centroids, Run& run) {
    KMeans means(Codes(centroids, counting(groups_for(centroids.size()))));
    for (std::size_t pass = 0; pass < KMeans::kBatches; ++pass)
      means.learn(centroids, CoarseQuantiser(means.centroids()).search(centroids, 1, run), run);
    return CoarseQuantiser(means.centroids());
  }

  NearestCells search_groups(const Codes& codes, std::size_t width, Run& run) const {
    NearestCells found(codes.size(), width, size());
    const std::size_t probes = probes_for(width);
    CandidateLists lists(codes.size(), width, CandidateLists::Access::one_thread, run);
    NearestCells groups(codes.size(), probes, file_.cells().size());
    const auto end_of = [&](Index code, Range round) {
      const bool is_full = round.begin == 0 || lists[code].has(found.width - 1);
      return is_full ? std::clamp(probes, round.begin, round.end) : round.end;
    };
    probe_in_rounds(file_, codes, counting(codes.size()), lists, groups, run, end_of);
    for (std::size_t code = 0; code < codes.size(); ++code) {
      for (std::size_t rank = 0; rank < found.width; ++rank)
        found.set(code, rank, lists[code].row(rank), lists[code].score(rank));
    }
    return found;
  }

  CoarseQuantiser flat_;
  InvertedFile file_;
};

}  // namespace nnclust::detail
