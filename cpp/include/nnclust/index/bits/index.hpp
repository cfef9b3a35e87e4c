// The search for fingerprints: blocks sorted by bit count, met from the query's own count outwards.
#pragma once

#include <algorithm>
#include <nnclust/core/group.hpp>
#include <nnclust/index/bits/sliced_bits.hpp>
#include <nnclust/index/shortlists.hpp>
#include <vector>

namespace nnclust::detail {

class FingerprintSearch {
 public:
  /// Orders the job's points and searches each of its parts.
  static void search(const FingerprintSpace& space, Job& job) {
    Buffer<Index> order(job.size());
    for (const Job::Part& part : job.parts()) {
      const std::size_t first = part.queries.begin;
      group_items(
          part.queries.size(), 8 * space.bits().columns + 1,
          [&](std::size_t i) { return space.ones(job.row(first + i)); },
          [&](std::size_t i, std::size_t place) {
            order[first + place] = static_cast<Index>(first + i);
          },
          job.run);
    }
    job.arrange(std::move(order));
    for (const Job::Part& part : job.parts())
      FingerprintSearch(space, job, part.targets).search(part.queries);
  }

 private:
  /// The queries that one thread takes through the blocks together, while a block is in the cache.
  struct Batch {
    Shortlists shortlists;
    Shortlists::Scratch scratch;
    QueryBatch queries;
  };

  FingerprintSearch(const FingerprintSpace& space, Job& job, Range targets)
      : job_(job),
        first_target_(targets.begin),
        sliced_(space, targets.size()),
        ones_(targets.size()) {
    job.run.for_each(blocks(), 1, [&](std::size_t block) {
      sliced_.clear(block);
      for (std::size_t at = block * kBlockRows;
           at < std::min((block + 1) * kBlockRows, ones_.size()); ++at) {
        sliced_.put(at, job.row(first_target_ + at));
        ones_[at] = static_cast<std::uint32_t>(space.ones(job.row(first_target_ + at)));
      }
    });
  }

  std::size_t blocks() const { return divide_up(ones_.size(), kBlockRows); }

  void search(Range queries) {
    const std::size_t grain =
        std::clamp<std::size_t>(queries.size() / (16 * job_.run.threads()), 64, 1024);
    const auto worker = [&](Run::Ranges& ranges) {
      Batch batch{Shortlists(grain, job_.width()), Shortlists::Scratch(job_), {}};
      while (const Range range = ranges.next()) {
        search_batch({queries.begin + range.begin, queries.begin + range.end}, batch);
      }
    };
    job_.run.share(queries.size(), grain, worker, kSearchStage);
  }

  void search_batch(Range points, Batch& batch) {
    batch.queries.assign(sliced_, job_.rows() + points.begin, points.size());
    for (std::size_t point = points.begin; point < points.end; ++point) {
      batch.shortlists.open(point - points.begin, static_cast<Index>(point),
                            float_above(job_.reach(point)));
    }

    const auto alike =
        std::lower_bound(ones_.begin(), ones_.end() - 1, batch.queries[points.size() / 2].ones);
    const std::size_t middle =
        job_.is_split() ? alike - ones_.begin() : points.begin + points.size() / 2;
    const std::size_t home = middle / kBlockRows;
    std::vector<std::size_t> route;
    for (std::size_t step = 0; route.size() < blocks(); ++step) {
      if (step <= home) route.push_back(home - step);
      if (step > 0 && home + step < blocks()) route.push_back(home + step);
    }
    for (std::size_t at = 0; at < route.size(); ++at) {
      with_simd([&](auto path) { meet(path, route[at], route[(at + 1) % route.size()], batch); });
    }
    for (std::size_t slot = 0; slot < points.size(); ++slot)
      batch.shortlists.finish(slot, true, batch.scratch);
  }

  template <class Path>
  void meet(Path path, std::size_t block, std::size_t next_block, Batch& batch) {
    job_.run.poll();
    const std::size_t first = block * kBlockRows;
    const std::uint32_t* ones = &ones_[first];
    const std::uint32_t most = ones_[std::min(first + kBlockRows, ones_.size()) - 1];
    const std::size_t lines = divide_up(sliced_.columns(), batch.queries.size());
    BitHit hits[kBlockRows];
    for (std::size_t slot = 0; slot < batch.queries.size(); ++slot) {
      sliced_.prefetch_share(next_block, slot, lines);
      const SlicedBits::Query query = batch.queries[slot];
      if (batch.shortlists.limit(slot) >= 1) guess_limit(path, block, most, slot, batch, hits);
      const std::uint32_t needed =
          SlicedBits::bits_needed(batch.shortlists.limit(slot), query.ones, ones[0]);
      if (needed > std::min(query.ones, most)) continue;
      const BitHit* end = sliced_.match(path, block, query, needed, hits);
      for (const BitHit* hit = hits; hit != end; ++hit) {
        const std::uint32_t either = query.ones + ones[hit->member] - hit->both;
        const float distance = static_cast<float>(either - hit->both) / static_cast<float>(either);
        const Candidate candidate{distance * (1 - 0x1p-21F), distance * (1 + 0x1p-21F),
                                  static_cast<Index>(first_target_ + first + hit->member)};
        if (candidate.lower <= batch.shortlists.limit(slot))
          batch.shortlists.offer(slot, candidate, batch.scratch);
      }
    }
  }

  /// Without a limit nearly the whole block would be offered. Counting again is cheaper: lower the
  /// bar until a list's worth of targets clear it.
  template <class Path>
  void guess_limit(Path path, std::size_t block, std::uint32_t most, std::size_t slot, Batch& batch,
                   BitHit* hits) {
    const SlicedBits::Query query = batch.queries[slot];
    if (job_.width() > kBlockRows / 4) return;
    for (std::uint32_t bar = std::min(query.ones, most) * 2 / 3; bar > 1; bar -= 1 + bar / 8) {
      if (static_cast<std::size_t>(sliced_.match(path, block, query, bar, hits) - hits) <
          job_.width())
        continue;
      return batch.shortlists.restrict(slot, float_above(tanimoto_distance(bar, query.ones, most)));
    }
  }

  Job& job_;
  std::size_t first_target_;
  SlicedBits sliced_;
  Buffer<std::uint32_t> ones_;
};

}  // namespace nnclust::detail
