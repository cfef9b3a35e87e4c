// The index for sparse rows: an inverted index meets only the rows that share a column.
#pragma once

#include <algorithm>
#include <nnclust/index/postings/fine_cosines.hpp>
#include <nnclust/index/postings/lists.hpp>
#include <nnclust/index/postings/offers.hpp>
#include <nnclust/index/postings/query_scores.hpp>
#include <nnclust/index/scan.hpp>
#include <nnclust/spaces/sparse.hpp>
#include <tuple>
#include <vector>

namespace nnclust::detail {

/// Queries with the same base term go together: see `QueryScores`.
template <class Policy>
class PostingIndex final : public RowIndex {
 public:
  PostingIndex(const SparseSpace& space, Points points, Run& run)
      : RowIndex(std::move(points)), space_(space), lists_(space, points_.rows(), points_.size()) {
    arrange_by_base_term(run);
    lists_.fill(points_.rows(), run);
    measure_sizes(run);
  }

  void join(const Search& search) const override {
    search_in_order(search, [&] { return NearestOffers(search); });
  }

  void search(const Search& search) const { join(search.in_order(rows_by_base_term(search))); }

  void find_pairs(const RadiusSearch& given) const {
    if (Policy::kHasStrangers && given.reach.of_all >= 1) return scan_within(given);
    const auto find = [&](const RadiusSearch& search) {
      search_in_order(search, [&] {
        return RadiusOffers(search, Policy::in_bounds(search.reach.of_all * scale_));
      });
    };
    given.is_join() ? find(given) : find(given.in_order(rows_by_base_term(given)));
  }

 private:
  /// What one thread needs.
  struct Worker {
    const SparseSpace& from;
    QueryScores<Policy> scores;
    Buffer<double> cosines{};
    bool is_unresolved = false;  ///< The last query needed double precision, as the next may.
  };

  template <class Sink>
  Buffer<Index> rows_by_base_term(const SearchFor<Sink>& search) const {
    const auto& from = static_cast<const SparseSpace&>(search.from);
    return search.rows_by_key(
        [&](Index query) { return lists_.base_term(from.row(search.rows[query])); });
  }

  template <class Sink, class MakeOffers>
  void search_in_order(const SearchFor<Sink>& search, MakeOffers make_offers) const {
    const auto work = [&](Run::Ranges& ranges) {
      auto offers = make_offers();
      Worker worker{static_cast<const SparseSpace&>(search.from),
                    {lists_, points_.size(), offers.width()}};
      while (const Range range = ranges.next()) {
        for (std::size_t query = range.begin; query < range.end; ++query) {
          prefetch_rows(worker.from, search.rows, query, search.queries);
          offers.open(static_cast<Index>(query));
          if (!worker.is_unresolved) search_from(search.rows[query], worker, offers);
          if (Policy::kScoresCosines && (worker.is_unresolved || offers.has_given_up())) {
            offers.open(static_cast<Index>(query));
            search_finely(search.rows[query], worker, offers);
          }
          offers.close();
        }
      }
      offers.finish();
    };
    search.run.share(search.queries, 128, work, kSearchStage);
  }

  const SparseRow& row(std::size_t point) const { return space_.row(points_.row(point)); }

  void arrange_by_base_term(Run& run) {
    Buffer<std::uint32_t> terms(points_.size());
    run.for_each(terms.size(), 4096, [&](std::size_t point) {
      prefetch_rows(space_, points_.rows(), point, points_.size());
      terms[point] = static_cast<std::uint32_t>(lists_.base_term(row(point)));
    });
    Buffer<Index> order(points_.size());
    list_by_group(space_.terms() + 1, [&](std::size_t point) { return terms[point]; }, order, run);
    points_.arrange(std::move(order), run);
  }

  void measure_sizes(Run& run) {
    if constexpr (!Policy::kHasStrangers) order_by_size(run);
    sizes_.resize(points_.size());
    run.for_each(sizes_.size(), kLightGrain,
                 [&](std::size_t point) { sizes_[point] = Policy::size(row(point)) * scale_; });
  }

  /// Equal sizes go in the order that breaks ties.
  void order_by_size(Run& run) {
    const std::size_t count = points_.size();
    Buffer<Index> points(count);
    for (std::size_t point = 0; point < count; ++point)
      points[points_.ranks()[point]] = static_cast<Index>(point);
    const auto size_of = [&](Index rank) {
      const SparseRow& own = row(points[rank]);
      return std::tuple(Policy::size(own), own.scale, own.squares);
    };
    by_size_ = sort_items(
        count, 1,
        [&](Index rank, std::size_t /*level*/) { return ordered_bits(std::get<0>(size_of(rank))); },
        [&](Index a, Index b) { return three_way(size_of(a), size_of(b)); }, run);
    for (Keyed& entry : by_size_) entry.item = points[entry.item];
    scale_ = unit_scale(Policy::size(row(by_size_[count / 2].item)));
    next_size_.resize(count);
    for (std::size_t at = count, end = at; at-- > 0;) {
      next_size_[at] = static_cast<Index>(end);
      if (!by_size_[at].repeats) end = at;
    }
  }

  template <class Offers>
  void search_from(Index own_row, Worker& worker, Offers& offers) const {
    worker.scores.score(worker.from, own_row);
    const double size = Policy::size(worker.from.row(own_row)) * scale_;
    const ScoreError error = worker.from.score_error(own_row, scale_);
    if constexpr (!Policy::kHasStrangers) offer_unmet(worker.from.row(own_row), worker, offers);
    worker.scores.collect(
        offers, [&](float limit) { return Policy::least_score(limit, size, error); },
        [&](Index other, float score) {
          const Interval bounds = Policy::bounds(score, size, sizes_[other], error);
          return Candidate{bounds.lower, bounds.upper, other};
        });
  }

  template <class Offers>
  void search_finely(Index own_row, Worker& worker, Offers& offers) const {
    const SparseRow& own = worker.from.row(own_row);
    fine_.score(own, lists_, space_, points_, worker.cosines);
    const double size = Policy::size(own) * scale_;
    const ScoreError coarse = worker.from.score_error(own_row, scale_);
    const ScoreError error{coarse.relative * FineCosines<Policy>::kErrorShare, coarse.slack};
    for (std::size_t point = 0; point < points_.size(); ++point) {
      const double cosine = worker.cosines[point];
      if (Policy::kHasStrangers && is_unmet(cosine)) continue;
      const Interval bounds = Policy::bounds(cosine, size, sizes_[point], error);
      offers.offer({bounds.lower, bounds.upper, static_cast<Index>(point)});
    }
    offers.tighten();
    const Interval at_one = Policy::bounds(1.0, size, size, coarse);
    worker.is_unresolved = offers.limit() > 0 && offers.limit() < 8 * at_one.upper;
  }

  /// Without strangers, rows with no common column can be neighbours too: the smallest ones.
  template <class Offers>
  void offer_unmet(const SparseRow& own, Worker& worker, Offers& offers) const {
    std::size_t taken = 0;
    double enough = kInfinity;
    for (std::size_t first = 0; first < points_.size(); first = next_size_[first]) {
      const double distance = Policy::distance(own, row(by_size_[first].item), {});
      const double bound = Policy::in_bounds(distance * scale_);
      if (distance > enough || float_below(bound) > offers.limit()) break;
      const std::size_t full = taken + offers.width();
      for (auto at = static_cast<Index>(first); at < next_size_[first] && taken < full; ++at) {
        if (worker.scores.has_met(by_size_[at].item)) continue;
        offers.offer({float_below(bound), float_above(bound), by_size_[at].item});
        ++taken;
      }
      if (taken >= offers.width()) enough = std::min(enough, distance * (1 + 1e-14));
    }
    offers.tighten();
  }

  const SparseSpace& space_;
  PostingLists<Policy> lists_;
  FineCosines<Policy> fine_;
  double scale_ = 1;
  Buffer<double> sizes_;
  Buffer<Keyed> by_size_;
  Buffer<Index> next_size_;  ///< For each place in `by_size_`, where the next larger size starts.
};

}  // namespace nnclust::detail
