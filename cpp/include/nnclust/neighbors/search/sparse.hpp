// The search for sparse rows: an inverted index meets only the rows that share a column.
#pragma once

#include <algorithm>
#include <nnclust/neighbors/search/postings.hpp>
#include <nnclust/neighbors/search/shortlists.hpp>
#include <nnclust/spaces/sparse.hpp>
#include <numeric>
#include <vector>

namespace nnclust::detail {

class SparseSearch {
 public:
  SparseSearch(const SparseSpace& space, Job& job)
      : space_(space), job_(job), starts_(space.terms() + 1) {
    job.keep_order();
    index_terms();
    if (space.metric() == Metric::euclidean) order_by_norm();
  }

  void search() {
    const auto work = [&](Run::Ranges& ranges) {
      Worker worker{Shortlists(1, job_.width()),
                    Shortlists::Scratch(job_),
                    Buffer<float>(job_.size(), kUnmet),
                    {}};
      while (const Range range = ranges.next()) {
        for (std::size_t point = range.begin; point < range.end; ++point)
          search_from(static_cast<Index>(point), worker);
      }
    };
    job_.run.share(job_.size(), 64, work, kSearchStage);
  }

 private:
  struct Term {
    const Posting* first;
    const Posting* last;
    float weight;
  };

  struct Worker {
    Shortlists shortlist;
    Shortlists::Scratch scratch;
    Buffer<float> scores;  ///< Cosines, or for Tanimoto the number of common columns.
    std::vector<Term> terms;

    float limit() const { return shortlist.limit(0); }
    void offer(Candidate candidate) {
      if (!(candidate.lower > limit())) shortlist.offer(0, candidate, scratch);
    }
  };

  const SparseSpace::Row& row(std::size_t point) const { return space_.row(job_.row(point)); }

  void index_terms() {
    for (std::size_t point = 0; point < job_.size(); ++point) {
      for (const SparseSpace::Entry& entry : row(point)) ++starts_[entry.term];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    postings_.resize(starts_.back());
    for (std::size_t point = job_.size(); point-- > 0;) {
      if (point % 1024 == 0) job_.run.poll();
      space_.for_each_weight(job_.row(point), [&](std::uint32_t term, float weight) {
        postings_[--starts_[term]] = {static_cast<Index>(point), weight};
      });
    }
  }

  void order_by_norm() {
    by_norm_ = sort_items(
        job_.size(), 1,
        [&](Index point, std::size_t /*level*/) { return ordered_bits(row(point).norm()); },
        [&](Index a, Index b) {
          return three_way(std::tuple(row(a).norm(), row(a).scale, row(a).squares),
                           std::tuple(row(b).norm(), row(b).scale, row(b).squares));
        },
        job_.run);
    scale_ = unit_scale(row(by_norm_[job_.size() / 2].item).norm());
    norms_.resize(job_.size());
    next_norm_.resize(job_.size());
    for (std::size_t at = job_.size(), end = at; at-- > 0;) {
      norms_[by_norm_[at].item] = row(by_norm_[at].item).norm() * scale_;
      next_norm_[at] = static_cast<Index>(end);
      if (!by_norm_[at].repeats) end = at;
    }
  }

  void search_from(Index point, Worker& worker) {
    worker.terms.clear();
    space_.for_each_weight(job_.row(point), [&](std::uint32_t term, float weight) {
      worker.terms.push_back(
          {postings_.data() + starts_[term], postings_.data() + starts_[term + 1], weight});
    });
    float* scores = worker.scores.data();
    for (const Term term : worker.terms) {
      for (const Posting* posting = term.first; posting != term.last; ++posting) {
        scores[posting->point] += term.weight * posting->weight;
      }
    }

    worker.shortlist.open(0, point, kNoLimit);
    const auto terms = static_cast<float>(worker.terms.size());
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
      collect(
          worker, [](float /*limit*/) { return -kNoLimit; },
          [&](Index other, float cosine) {
            const double theirs = norms_[other];
            const double squares = own * own + theirs * theirs;
            if (!(squares < 1e300)) return Candidate{0, kNoLimit, other};
            const double gap = squares - 2 * own * theirs * cosine;
            return Candidate{float_below(gap - squares * error), float_above(gap + squares * error),
                             other};
          });
    }
    worker.shortlist.finish(0, true, worker.scratch);
  }

  /// Offers the rows met, and clears their scores. Rare terms go first: their rows set a low limit.
  template <class LeastScore, class Bounds>
  static void collect(Worker& worker, LeastScore least_score, Bounds bounds) {
    std::sort(worker.terms.begin(), worker.terms.end(),
              [](const Term& a, const Term& b) { return a.last - a.first < b.last - b.first; });
    float* scores = worker.scores.data();
    float least = least_score(worker.limit());
    for (const Term term : worker.terms) {
      for (const Posting* posting = term.first; posting != term.last; ++posting) {
        const float score = std::exchange(scores[posting->point], kUnmet);
        if (score < least || is_unmet(score)) continue;
        worker.offer(bounds(posting->point, score));
        least = least_score(worker.limit());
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

  double scale_ = 1;
  Buffer<double> norms_;
  Buffer<Keyed> by_norm_;
  Buffer<Index> next_norm_;  ///< For each place in `by_norm_`, where the next larger norm starts.
};

}  // namespace nnclust::detail
