// The index for sparse rows: an inverted index meets only the rows that share a column.
#pragma once

#include <algorithm>
#include <nnclust/index/postings/fine_cosines.hpp>
#include <nnclust/index/postings/lists.hpp>
#include <nnclust/index/postings/offers.hpp>
#include <nnclust/index/scan.hpp>
#include <nnclust/spaces/sparse.hpp>
#include <tuple>
#include <vector>

namespace nnclust::detail {

/// Most of a query's work lies in its commonest term. Queries that have the same one go together,
/// with its weights left in the scores as their base; rows that share nothing else are read off its
/// top.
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

  void search(const Search& search) const override {
    join(search.in_order(rows_by_base_term(search)));
  }

  void find_pairs(const RadiusSearch& given) const override {
    if (Policy::kHasStrangers && given.reach.of_all >= 1) return scan_within(given);
    const auto find = [&](const RadiusSearch& search) {
      search_in_order(search, [&] {
        return RadiusOffers(search, Policy::in_bounds(search.reach.of_all * scale_));
      });
    };
    given.is_join() ? find(given) : find(given.in_order(rows_by_base_term(given)));
  }

 private:
  /// One thread's scores, for the query in hand.
  struct Worker {
    const SparseSpace& from;
    std::size_t top_size;
    Buffer<float> scores;  ///< Divided by the query's weight for its base term.
    Buffer<float> bases;   ///< What the scores are between queries.
    Term base{};
    std::vector<Posting>
        heaviest{};  ///< The base's postings, the first `top_size` of them in order.
    std::vector<Term> others{};
    std::vector<DenseTerm> common{};
    Buffer<double> cosines{};
    bool is_blurred = false;  ///< The last query needed double precision, as the next may.
  };

  template <class Sink>
  Buffer<Index> rows_by_base_term(const SearchFor<Sink>& search) const {
    const auto& from = static_cast<const SparseSpace&>(search.from);
    return search.rows_by_key([&](Index query) { return base_term(from.row(search.rows[query])); });
  }

  template <class Sink, class MakeOffers>
  void search_in_order(const SearchFor<Sink>& search, MakeOffers make_offers) const {
    const auto work = [&](Run::Ranges& ranges) {
      auto offers = make_offers();
      const Buffer<float> unmet(points_.size() + kMaxLanes, kUnmet);
      Worker worker{static_cast<const SparseSpace&>(search.from), 4 * offers.width(), unmet, unmet};
      while (const Range range = ranges.next()) {
        for (std::size_t query = range.begin; query < range.end; ++query) {
          offers.open(static_cast<Index>(query));
          if (!worker.is_blurred) search_from(search.rows[query], worker, offers);
          if (Policy::kScoresCosines && (worker.is_blurred || offers.has_given_up())) {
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

  /// A row with no positive value gets the empty term after the last.
  std::size_t base_term(const SparseRow& own) const {
    std::size_t best = space_.terms();
    if (!Policy::kIsProduct) return best;
    std::uint32_t most = 0;
    for (const SparseEntry& entry : own) {
      const std::uint32_t count = lists_.count(entry.term);
      if (entry.value <= 0 || count <= most) continue;
      best = entry.term;
      most = count;
    }
    return best;
  }

  void arrange_by_base_term(Run& run) {
    Buffer<std::uint32_t> terms(points_.size());
    run.for_each(terms.size(), 4096, [&](std::size_t point) {
      prefetch_rows(space_, points_.rows(), point, points_.size());
      terms[point] = static_cast<std::uint32_t>(base_term(row(point)));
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

  void set_base(Term base, Worker& worker) const {
    if (base.first != worker.base.first || base.last != worker.base.last) {
      for (const Posting posting : worker.base)
        worker.scores[posting.point] = worker.bases[posting.point] = kUnmet;
      for (const Posting posting : base)
        worker.scores[posting.point] = worker.bases[posting.point] = posting.weight;
      worker.heaviest.assign(base.first, base.last);
      const auto heavier = [](Posting a, Posting b) { return a.weight > b.weight; };
      const auto top = worker.heaviest.begin() + static_cast<std::ptrdiff_t>(std::min(
                                                     worker.heaviest.size(), worker.top_size));
      std::nth_element(worker.heaviest.begin(), top, worker.heaviest.end(), heavier);
      std::sort(worker.heaviest.begin(), top, heavier);
    }
    worker.base = base;
  }

  void score_others(Index own_row, Worker& worker) const {
    Term base;
    worker.others.clear();
    worker.common.clear();
    const std::size_t commonest = base_term(worker.from.row(own_row));
    worker.from.template for_each_weight<Policy>(own_row, [&](std::uint32_t term, float weight) {
      if (term != commonest) return lists_.file(term, weight, worker.common, worker.others);
      base = lists_.postings_of(term, weight);
    });
    set_base(base, worker);
    for (DenseTerm& term : worker.common) term.weight /= base.weight;
    for (Term& term : worker.others) term.weight /= base.weight;
    lists_.add_scores(worker.common, worker.others, worker.scores.data());
  }

  template <class Offers>
  void search_from(Index own_row, Worker& worker, Offers& offers) const {
    score_others(own_row, worker);
    const double size = Policy::size(worker.from.row(own_row)) * scale_;
    const ScoreError error = worker.from.score_error(own_row, scale_);
    if constexpr (!Policy::kHasStrangers) offer_unmet(worker.from.row(own_row), worker, offers);
    collect(
        worker, offers, [&](float limit) { return Policy::least_score(limit, size, error); },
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
      if (Policy::kHasStrangers && cosine == 0 && std::signbit(cosine)) continue;
      const Interval bounds = Policy::bounds(cosine, size, sizes_[point], error);
      offers.offer({bounds.lower, bounds.upper, static_cast<Index>(point)});
    }
    offers.tighten();
    const Interval blur = Policy::bounds(1.0, size, size, coarse);
    worker.is_blurred = offers.limit() > 0 && offers.limit() < 8 * blur.upper;
  }

  /// Offers the rows met, and puts their scores back to the base.
  template <class Offers, class LeastScore, class Bounds>
  void collect(Worker& worker, Offers& offers, LeastScore least_score, Bounds bounds) const {
    float* scores = worker.scores.data();
    const float* bases = worker.bases.data();
    const float unit = worker.base.weight;
    float limit = offers.limit();
    float least = least_score(limit) / unit;
    const auto follow_limit = [&] {
      if (offers.limit() == limit) return;
      limit = offers.limit();
      least = least_score(limit) / unit;
    };
    const auto offer = [&](Index other, float score) {
      offers.offer(bounds(other, score * unit));
      follow_limit();
    };
    const auto is_base = [](float score, float base) {
      return bit_cast<std::uint32_t>(score) == bit_cast<std::uint32_t>(base);
    };

    for (std::size_t at = 0, offered = 0; at < worker.heaviest.size(); ++at) {
      const auto [other, weight] = worker.heaviest[at];
      if (weight < least && at < worker.top_size) break;
      if (weight < least || !is_base(scores[other], weight)) continue;
      offer(other, weight);
      if (++offered != offers.width()) continue;
      offers.tighten();
      follow_limit();
    }
    if (!worker.common.empty()) {  // so many rows were met that it is faster to read them all
      const auto next = [&](std::size_t first) {
        return with_simd(
            [&](auto path) { return next_at_least(path, scores, first, points_.size(), least); });
      };
      for (std::size_t point = next(0); point < points_.size(); point = next(point + 1)) {
        if (!is_base(scores[point], bases[point])) offer(static_cast<Index>(point), scores[point]);
      }
      worker.scores = worker.bases;
      return;
    }
    // Heavy terms go first: their rows set a low limit.
    std::sort(worker.others.begin(), worker.others.end(),
              [](const Term& a, const Term& b) { return a.weight > b.weight; });
    for (const Term term : worker.others) {
      for (const Posting posting : term) {
        const float base = bases[posting.point];
        const float score = std::exchange(scores[posting.point], base);
        if (score >= least && !is_base(score, base)) offer(posting.point, score);
      }
    }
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
        if (!is_unmet(worker.scores[by_size_[at].item])) continue;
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
