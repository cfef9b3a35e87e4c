// The search for sparse rows: an inverted index meets only the rows that share a column.
#pragma once

#include <algorithm>
#include <nnclust/index/postings/postings.hpp>
#include <nnclust/index/shortlists.hpp>
#include <nnclust/spaces/sparse.hpp>
#include <numeric>
#include <tuple>
#include <vector>

namespace nnclust::detail {

/// Most of a query's work lies in its commonest term. Queries that have the same one go together,
/// with its weights left in the scores as their base; rows that share nothing else are read off its
/// top.
class SparseSearch {
 public:
  SparseSearch(const SparseSpace& space, Job& job)
      : space_(space), job_(job), starts_(space.terms() + 2) {
    for (std::size_t point = 0; point < job.size(); ++point) {
      for (const SparseSpace::Entry& entry : row(point)) ++starts_[entry.term];
    }
    arrange_by_base_term();
    index_terms();
    if (space.metric() == Metric::euclidean) order_by_norm();
  }

  void search() {
    const auto work = [&](Run::Ranges& ranges) {
      const Buffer<float> unmet(job_.size(), kUnmet);
      Worker worker{
          Shortlists(1, job_.width()), Shortlists::Scratch(job_), unmet, unmet, {}, {}, {}};
      while (const Range range = ranges.next()) {
        for (std::size_t point = range.begin; point < range.end; ++point)
          search_from(static_cast<Index>(point), worker);
      }
    };
    job_.run.share(job_.size(), 128, work, kSearchStage);
  }

 private:
  struct Term {
    const Posting* first = nullptr;
    const Posting* last = nullptr;
    float weight = 1;

    const Posting* begin() const { return first; }
    const Posting* end() const { return last; }
  };

  struct Worker {
    Shortlists shortlist;
    Shortlists::Scratch scratch;
    Buffer<float> scores;  ///< Divided by the query's weight for its base term.
    Buffer<float> bases;   ///< What the scores are between queries.
    Term base;
    std::vector<Posting> heaviest;  ///< The base's postings, the first few of them in order.
    std::vector<Term> others;

    float limit() const { return shortlist.limit(0); }
    void offer(Candidate candidate) {
      if (!(candidate.lower > limit())) shortlist.offer(0, candidate, scratch);
    }
  };

  const SparseSpace::Row& row(std::size_t point) const { return space_.row(job_.row(point)); }
  Term postings_of(std::size_t term, float weight) const {
    return {postings_.data() + starts_[term], postings_.data() + starts_[term + 1], weight};
  }

  /// While `starts_` holds counts. A row with no positive value gets the empty term after the last.
  void arrange_by_base_term() {
    const auto base_term = [&](std::size_t point) {
      std::size_t best = space_.terms();
      for (const SparseSpace::Entry& entry : row(point)) {
        if (entry.value > 0 && starts_[entry.term] > starts_[best]) best = entry.term;
      }
      return best;
    };
    Buffer<std::uint32_t> terms(job_.size());
    job_.run.for_each(terms.size(), 4096, [&](std::size_t point) {
      terms[point] = static_cast<std::uint32_t>(base_term(point));
    });
    Buffer<Index> order(job_.size());
    base_terms_.resize(job_.size());
    group_items(
        order.size(), space_.terms() + 1, [&](std::size_t point) { return terms[point]; },
        [&](std::size_t point, std::size_t place) {
          order[place] = static_cast<Index>(point);
          base_terms_[place] = terms[point];
        },
        job_.run);
    job_.arrange(std::move(order));
  }

  void index_terms() {
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    postings_.resize(starts_.back());
    for (std::size_t point = job_.size(); point-- > 0;) {
      if (point % 1024 == 0) job_.run.poll();
      space_.for_each_weight(job_.row(point), [&](std::uint32_t term, float weight) {
        postings_[--starts_[term]] = {static_cast<Index>(point), weight};
      });
    }
  }

  /// Equal norms go in the order that breaks ties.
  void order_by_norm() {
    Buffer<Index> points(job_.size());
    for (std::size_t point = 0; point < points.size(); ++point)
      points[job_.rank(point)] = static_cast<Index>(point);
    const auto size_of = [&](Index rank) {
      const SparseSpace::Row& own = row(points[rank]);
      return std::tuple(own.norm(), own.scale, own.squares);
    };
    by_norm_ = sort_items(
        job_.size(), 1,
        [&](Index rank, std::size_t /*level*/) { return ordered_bits(std::get<0>(size_of(rank))); },
        [&](Index a, Index b) { return three_way(size_of(a), size_of(b)); }, job_.run);
    for (Keyed& entry : by_norm_) entry.item = points[entry.item];
    scale_ = unit_scale(row(by_norm_[job_.size() / 2].item).norm());
    norms_.resize(job_.size());
    next_norm_.resize(job_.size());
    for (std::size_t at = job_.size(), end = at; at-- > 0;) {
      norms_[by_norm_[at].item] = row(by_norm_[at].item).norm() * scale_;
      next_norm_[at] = static_cast<Index>(end);
      if (!by_norm_[at].repeats) end = at;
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
      const auto top = worker.heaviest.begin() +
                       static_cast<std::ptrdiff_t>(std::min(worker.heaviest.size(), top_size()));
      std::nth_element(worker.heaviest.begin(), top, worker.heaviest.end(), heavier);
      std::sort(worker.heaviest.begin(), top, heavier);
    }
    worker.base = base;
  }
  std::size_t top_size() const { return 4 * job_.width(); }

  void score_others(Index point, Worker& worker) const {
    Term base;
    worker.others.clear();
    space_.for_each_weight(job_.row(point), [&](std::uint32_t term, float weight) {
      (term == base_terms_[point] ? base : worker.others.emplace_back()) =
          postings_of(term, weight);
    });
    set_base(base, worker);
    float* scores = worker.scores.data();
    for (const Term term : worker.others) {
      const float weight = term.weight / base.weight;
      NNCLUST_UNROLL_BY(4)
      for (const Posting posting : term) scores[posting.point] += weight * posting.weight;
    }
  }

  void search_from(Index point, Worker& worker) {
    score_others(point, worker);
    worker.shortlist.open(0, point, kNoLimit);
    const auto terms = static_cast<float>(row(point).size());
    const float error = space_.score_error(job_.row(point));
    if (space_.metric() == Metric::cosine) {
      collect(
          worker, [&](float limit) { return 1 - limit - 2 * error; },
          [&](Index other, float cosine) {
            return Candidate{1 - cosine - error, 1 - cosine + error, other};
          });
    } else if (space_.metric() == Metric::tanimoto) {
      collect(
          worker, [&](float limit) { return (1 - limit - 2 * error) * terms; },
          [&](Index other, float both) {
            const float distance =
                1 - both / (terms + static_cast<float>(row(other).size()) - both);
            return Candidate{distance - error, distance + error, other};
          });
    } else {
      offer_unmet(point, worker);
      const double own = norms_[point];
      const double slack = space_.traits().slack * scale_;
      collect(
          worker, [](float /*limit*/) { return -kNoLimit; },
          [&](Index other, float cosine) {
            const double theirs = norms_[other];
            const double squares = own * own + theirs * theirs;
            if (!(squares < 1e300)) return Candidate{0, kNoLimit, other};
            const double gap = squares - 2 * own * theirs * cosine;
            const double margin = squares * error + 8 * slack * (own + theirs + slack);
            return Candidate{float_below(gap - margin), float_above(gap + margin), other};
          });
    }
    worker.shortlist.finish(0, true, worker.scratch);
  }

  /// Offers the rows met, and puts their scores back to the base.
  template <class LeastScore, class Bounds>
  void collect(Worker& worker, LeastScore least_score, Bounds bounds) const {
    float* scores = worker.scores.data();
    const float* bases = worker.bases.data();
    const float unit = worker.base.weight;
    float least = least_score(worker.limit()) / unit;
    const auto offer = [&](Index other, float score) {
      worker.offer(bounds(other, score * unit));
      least = least_score(worker.limit()) / unit;
    };
    const auto is_base = [](float score, float base) {
      return bit_cast<std::uint32_t>(score) == bit_cast<std::uint32_t>(base);
    };

    for (std::size_t at = 0, offered = 0; at < worker.heaviest.size(); ++at) {
      const auto [other, weight] = worker.heaviest[at];
      if (weight < least && at < top_size()) break;
      if (weight < least || !is_base(scores[other], weight)) continue;
      offer(other, weight);
      if (++offered != job_.width()) continue;
      worker.shortlist.tighten(0, worker.scratch);
      least = least_score(worker.limit()) / unit;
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

  /// Under Euclidean distance, rows with no common column can be neighbours too: the shortest ones.
  void offer_unmet(Index point, Worker& worker) const {
    std::size_t taken = 0;
    double enough = kInfinity;
    for (std::size_t first = 0; first < job_.size(); first = next_norm_[first]) {
      const double distance = SparseSpace::apart(row(point), row(by_norm_[first].item));
      if (distance > enough) break;
      const double scaled = distance * scale_;
      const std::size_t full = taken + job_.width();
      for (auto at = static_cast<Index>(first); at < next_norm_[first] && taken < full; ++at) {
        if (!is_unmet(worker.scores[by_norm_[at].item])) continue;
        worker.offer(
            {float_below(scaled * scaled), float_above(scaled * scaled), by_norm_[at].item});
        ++taken;
      }
      if (taken >= job_.width()) enough = std::min(enough, distance * (1 + 1e-14));
    }
    worker.shortlist.tighten(0, worker.scratch);
  }

  const SparseSpace& space_;
  Job& job_;
  std::vector<std::uint32_t> starts_;  ///< By term, into `postings_`.
  Buffer<Posting> postings_;
  Buffer<std::uint32_t> base_terms_;

  double scale_ = 1;
  Buffer<double> norms_;
  Buffer<Keyed> by_norm_;
  Buffer<Index> next_norm_;  ///< For each place in `by_norm_`, where the next larger norm starts.
};

}  // namespace nnclust::detail
