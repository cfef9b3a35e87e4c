// An inverted index: for each term, the points that have it.
#pragma once

#include <algorithm>
#include <nnclust/index/postings/columns.hpp>
#include <nnclust/index/postings/postings.hpp>
#include <nnclust/spaces/sparse.hpp>
#include <numeric>
#include <vector>

namespace nnclust::detail {

/// A term's postings, and a query's weight for it.
struct Term {
  const Posting* first = nullptr;
  const Posting* last = nullptr;
  float weight = 1;

  const Posting* begin() const { return first; }
  const Posting* end() const { return last; }
  std::size_t size() const { return last - first; }
};

/// For a loop over `rows`, which is at `at`.
inline void prefetch_rows(const SparseSpace& space, const Index* rows, std::size_t at,
                          std::size_t count) {
  if (at + 16 >= count) return;
  prefetch(&space.row(rows[at + 16]));
  prefetch(space.row(rows[at + 8]).first, 128);
}

/// Built in two steps, so that the rows can be ordered by their terms' counts in between.
template <class Policy>
class PostingLists {
 public:
  PostingLists(const SparseSpace& space, const Index* rows, std::size_t size)
      : space_(space), size_(size), counts_(space.terms() + 1) {
    for (std::size_t point = 0; point < size; ++point) {
      prefetch_rows(space, rows, point, size);
      for (const SparseEntry& entry : space.row(rows[point])) ++counts_[entry.term];
    }
  }

  /// With the same rows, in the order that numbers the points.
  void fill(const Index* rows, Run& run) {
    ends_.resize(counts_.size());
    std::exclusive_scan(counts_.begin(), counts_.end(), ends_.begin(), std::uint32_t{0});
    postings_.resize(ends_.back());
    for (std::size_t point = 0; point < size_; ++point) {
      if (point % 1024 == 0) run.poll();
      prefetch_rows(space_, rows, point, size_);
      space_.for_each_weight<Policy>(rows[point], [&](std::uint32_t term, float weight) {
        postings_[ends_[term]++] = {static_cast<Index>(point), weight};
      });
    }
    spread_common_terms(run);
  }

  /// There is an empty term after the last.
  std::size_t start(std::size_t term) const { return ends_[term] - counts_[term]; }

  /// A row's commonest term. A row with no positive value gets the empty term after the last.
  std::size_t base_term(const SparseRow& own) const {
    std::size_t best = space_.terms();
    if (!Policy::kIsProduct) return best;
    std::uint32_t most = 0;
    for (const SparseEntry& entry : own) {
      const std::uint32_t count = counts_[entry.term];
      if (entry.value <= 0 || count <= most) continue;
      best = entry.term;
      most = count;
    }
    return best;
  }

  Term postings_of(std::size_t term, float weight) const {
    const Posting* last = postings_.data() + ends_[term];
    return {last - counts_[term], last, weight};
  }

  /// Files a query's term as a whole column if it is common, and otherwise as postings.
  void file(std::uint32_t term, float weight, std::vector<DenseTerm>& common,
            std::vector<Term>& rare) const {
    if (weight <= 0 || !is_common(term)) return rare.push_back(postings_of(term, weight));
    const auto place = std::lower_bound(common_terms_.begin(), common_terms_.end(), term);
    common.push_back({columns_[place - common_terms_.begin()].data(), weight});
  }

  /// `scores` has one for each point, and a vector to spare.
  void add_scores(const std::vector<DenseTerm>& common, const std::vector<Term>& rare,
                  float* scores) const {
    if (!common.empty()) {
      with_simd([&](auto path) {
        add_columns(path, std::bool_constant<Policy::kIsProduct>(), common, size_, scores);
      });
    }
    for (const Term term : rare) {
      NNCLUST_UNROLL_BY(4)
      for (const Posting posting : term)
        scores[posting.point] += Policy::combine(term.weight, posting.weight);
    }
  }

 private:
  bool is_common(std::size_t term) const {
    return counts_[term] > std::max(size_ / kRowsForEachPosting, kFewestPostings);
  }

  void spread_common_terms(Run& run) {
    for (std::uint32_t term = 0; term < space_.terms(); ++term) {
      if (is_common(term)) common_terms_.push_back(term);
    }
    columns_.resize(common_terms_.size());
    run.for_each(columns_.size(), row_grain(size_), [&](std::size_t i) {
      columns_[i].assign(size_ + kMaxLanes, kUnmet);
      for (const Posting posting : postings_of(common_terms_[i], 1))
        columns_[i][posting.point] = posting.weight;
    });
  }

  const SparseSpace& space_;
  std::size_t size_;
  std::vector<std::uint32_t> counts_, ends_;  ///< By term.
  Buffer<Posting> postings_;
  std::vector<std::uint32_t> common_terms_;
  std::vector<Buffer<float>> columns_;  ///< For each of them.
};

}  // namespace nnclust::detail
