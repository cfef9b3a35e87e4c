// The search for spaces that allow no shortcut: every pair's exact distance.
#pragma once

#include <nnclust/index/shortlists.hpp>

namespace nnclust::detail {

/// Each point against all others, in the order that stored distances lie in memory.
inline void scan_rows(Job& job) {
  const auto worker = [&](Run::Ranges& ranges) {
    Ranker ranker(job);
    while (const Range range = ranges.next()) {
      for (std::size_t point = range.begin; point < range.end; ++point)
        ranker.finish_by_scan(static_cast<Index>(point));
    }
  };
  job.run.share(job.size(), row_grain(job.size() * job.space.traits().cost), worker, kSearchStage);
}

/// Each pair once, for distances that cost more than offering them to both points.
inline void scan_pairs(Job& job) {
  Shortlists shortlists(job.size(), job.width());
  shortlists.open_all(job, float_above);
  const std::size_t batch = std::min<std::size_t>(row_grain(job.space.traits().cost), 512);
  const auto worker = [&](Run::Ranges& ranges) {
    Shortlists::Scratch scratch(job);
    std::vector<double> distances(batch);
    const auto offer = [&](std::size_t point, std::size_t other, double distance) {
      if (float_below(distance) > shortlists.limit(point)) return;
      const Candidate candidate{float_below(distance), float_above(distance),
                                static_cast<Index>(other)};
      shortlists.offer_shared(point, candidate, scratch);
    };
    while (const Range range = ranges.next()) {
      for (std::size_t begin = 0; begin < range.end; begin += batch) {
        job.run.poll();
        for (std::size_t point = std::max(range.begin, begin); point < range.end; ++point) {
          const std::size_t count = std::min(batch, point + 1 - begin);
          job.space.distances(job.row(point), job.rows() + begin, count, distances.data());
          for (std::size_t i = 0; i < count; ++i) {
            offer(point, begin + i, distances[i]);
            if (begin + i != point) offer(begin + i, point, distances[i]);
          }
        }
      }
    }
  };
  job.run.share(job.size(), std::min<std::size_t>(batch, 64), worker, kSearchStage);
  shortlists.finish_all(job);
}

inline void search_by_scan(Job& job) {
  job.keep_order();
  if (job.space.traits().is_stored || job.space.traits().has_strangers || job.is_split()) {
    scan_rows(job);
  } else {
    scan_pairs(job);
  }
}

}  // namespace nnclust::detail
