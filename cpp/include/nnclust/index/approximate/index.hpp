// Approximate search: each row meets the members of its nearest few cells, and a hit serves both.
#pragma once

#include <mutex>
#include <nnclust/index/approximate/plan.hpp>
#include <nnclust/index/approximate/repair.hpp>

namespace nnclust::detail {

/// For one self-join, of the width that was planned. Codes are numbered in tie order.
class ApproximateIndex final : public RowIndex {
 public:
  ApproximateIndex(Points points, ProbePlan plan, Run& run)
      : RowIndex(std::move(points)),
        plan_(std::move(plan)),
        has_clipped_(std::count(plan_.is_clipped.begin(), plan_.is_clipped.end(), 1) > 0),
        probed_(points_.size() * plan_.probes) {
    const auto keep = [&](std::size_t code, const CodeLists& lists) {
      for (std::size_t probe = 0; probe < plan_.probes; ++probe)
        probed_[code * plan_.probes + probe] =
            static_cast<std::uint16_t>(lists.nearest(code, probe));
    };
    for_each_nearest(plan_.codes, plan_.centroids, plan_.probes, run, keep, "choosing cells");
    Visitors members = visitors({0, 1}, run);
    starts_ = std::move(members.starts);
    points_.arrange(std::move(members.codes), run);
  }

  double recall() const override { return plan_.recall; }

  /// Near cells come first, since they set the limits that spare the lists most later offers.
  void join(const Search& search) const override {
    constexpr std::size_t kMostInARound = 16;  // bounds the memory for visitors
    CodeLists lists(points_.size(), search.width + kSpareCandidates);
    lists.open(0, search.run);
    search.run.begin_stage(kSearchStage);
    for (Range round{0, 1}; round;
         round = {round.end, std::min(plan_.probes, round.end + kMostInARound)}) {
      search.run.set_done(round.begin, plan_.probes);
      meet(round, lists, search.run);
    }
    rescan(outliers(lists, search), lists, search.run);
    search.run.end_stage();
    rank(lists, search);
  }

 private:
  static constexpr std::size_t kMostHeld = 1024;  ///< So that they stay in the cache.

  struct Visitors {
    Buffer<Index> codes;
    std::vector<std::size_t> starts;  ///< By cell.
  };

  /// The codes that probe each cell, as one of their probes in `round`.
  Visitors visitors(Range round, Run& run) const {
    const std::size_t each = round.size();
    Visitors found{Buffer<Index>(points_.size() * each), {}};
    found.starts = group_items(
        found.codes.size(), plan_.centroids.size(),
        [&](std::size_t i) { return probed_[i / each * plan_.probes + round.begin + i % each]; },
        [&](std::size_t i, std::size_t place) {
          found.codes[place] = static_cast<Index>(i / each);
        },
        run);
    return found;
  }

  void meet(Range round, CodeLists& lists, Run& run) const {
    std::vector<std::pair<std::size_t, Range>> parts;
    for (std::size_t cell = 0; cell < plan_.centroids.size(); ++cell) {
      for (std::size_t first = starts_[cell]; first < starts_[cell + 1]; first += kMostHeld)
        parts.emplace_back(cell, Range{first, std::min(first + kMostHeld, starts_[cell + 1])});
    }
    const Visitors passing = visitors(round, run);
    run.share(parts.size(), 1, [&](Run::Ranges& ranges) {
      CodeMeeting meeting;
      while (const Range range = ranges.next()) {
        const auto [cell, held] = parts[range.begin];
        // In the first round the members themselves pass, and need no offers as held rows.
        meeting.hold(plan_.codes, points_.ranks() + held.begin, held.size(),
                     round.begin == 0 ? nullptr : &lists);
        meeting.pass(plan_.codes, passing.codes.data() + passing.starts[cell],
                     passing.starts[cell + 1] - passing.starts[cell], &lists, run);
      }
    });
  }

  /// The codes whose lists reach over twice as far as is usual around them. Such a list spans many
  /// more cells than the sample's did, so the probes miss much of it.
  Buffer<Index> outliers(const CodeLists& lists, const Search& search) const {
    const Index* codes = points_.ranks();
    Buffer<float> reaches(points_.size()), usual(plan_.centroids.size(), 0);
    search.run.for_each(usual.size(), 64, [&](std::size_t cell) {
      std::vector<float> own;
      for (std::size_t point = starts_[cell]; point < starts_[cell + 1]; ++point)
        own.push_back(reaches[codes[point]] =
                          static_cast<float>(lists.length(codes[point], search.width - 1)));
      std::nth_element(own.data(), own.data() + own.size() / 2, own.data() + own.size());
      usual[cell] = own.empty() ? kNoLimit : own[own.size() / 2];
    });
    Buffer<Index> found;
    for (Index code = 0; code < static_cast<Index>(reaches.size()); ++code) {
      // Outliers can have a cell to themselves, so two of the three nearest cells decide.
      const std::uint16_t* cells = &probed_[code * plan_.probes];
      const auto is_usual = [&](std::uint16_t cell) { return reaches[code] <= 2 * usual[cell]; };
      if (std::count_if(cells, cells + kFewestProbes, is_usual) < 2) found.push_back(code);
    }
    return found;
  }

  /// Lets some codes meet all the others.
  void rescan(const Buffer<Index>& some, CodeLists& lists, Run& run) const {
    for (std::size_t first = 0; first < some.size(); first += kMostHeld) {
      const Buffer<Index> batch(&some[first],
                                some.data() + std::min(first + kMostHeld, some.size()));
      CodeLists found = nearest_of_few(Codes(plan_.codes, batch), plan_.codes, lists.width(), run);
      for (std::size_t i = 0; i < batch.size(); ++i)
        std::copy_n(found.keys(i), lists.width(), lists.keys(batch[i]));
    }
  }

  /// Whether the codes can be trusted with a list. They cannot where rows lie so far out that they
  /// were clipped, or so close together that rounding decides who is listed.
  bool is_resolved(const CodeLists& lists, Index code, std::size_t width) const {
    constexpr double kRecallToSpare = 0.1;
    const double last = lists.length(code, lists.width() - 1);
    const auto sure = static_cast<std::size_t>(std::max(plan_.wanted_recall - kRecallToSpare, 0.0) *
                                               static_cast<double>(width - 1));
    if (lists.nearest(code, width - 1) == kNone || last <= 2 * kCodeBlur ||
        lists.length(code, sure) + kCodeBlur >= last)
      return false;
    for (std::size_t at = 0; has_clipped_ && at < width; ++at) {
      if (plan_.is_clipped[lists.nearest(code, at)] != 0) return false;
    }
    return true;
  }

  /// Exact distances order the candidates.
  void rank(const CodeLists& lists, const Search& search) const {
    const Index* codes = points_.ranks();
    Buffer<Index> point_of(points_.size());
    search.run.for_each(points_.size(), kLightGrain, [&](std::size_t point) {
      point_of[codes[point]] = static_cast<Index>(point);
    });
    std::mutex mutex;
    std::vector<Index> unsettled;
    const auto worker = [&](Run::Ranges& ranges) {
      Ranker ranker(search);
      Buffer<Index> candidates;
      while (const Range range = ranges.next()) {
        for (std::size_t point = range.begin; point < range.end; ++point) {
          if (point + 1 < range.end) lists.prefetch_list(codes[point + 1]);
          const Index code = codes[point];
          const double farthest = lists.length(code, search.width - 1) + kCodeBlur;
          candidates.clear();
          for (std::size_t at = 0; at < lists.width() && lists.nearest(code, at) != kNone; ++at) {
            if (at < search.width || lists.length(code, at) <= farthest)
              candidates.push_back(point_of[lists.nearest(code, at)]);
          }
          const auto own = static_cast<Index>(point);
          if (!is_resolved(lists, code, search.width)) {
            const std::lock_guard lock(mutex);
            unsettled.push_back(own);
          } else {
            ranker.finish_nearest(own, candidates.data(), candidates.size());
          }
        }
      }
    };
    search.run.share(points_.size(), row_grain(search.width * search.from.traits().cost), worker,
                     "ranking neighbours");
    search_exactly(search, std::move(unsettled));
  }

  ProbePlan plan_;
  bool has_clipped_;
  Buffer<std::uint16_t> probed_;     ///< Each code's cells, nearest first.
  std::vector<std::size_t> starts_;  ///< Of each cell's points.
};

}  // namespace nnclust::detail
