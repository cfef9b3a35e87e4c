// The index for fingerprints: blocks sorted by bit count, met from the query's own count outwards.
#pragma once

#include <algorithm>
#include <nnclust/core/group.hpp>
#include <nnclust/index/bits/sliced_bits.hpp>
#include <nnclust/index/scan.hpp>
#include <vector>

namespace nnclust::detail {

class BitIndex final : public RowIndex {
 public:
  BitIndex(BitRows bits, Points points, Run& run)
      : RowIndex(std::move(points)),
        bits_(std::move(bits)),
        sliced_(bits_, points_.size()),
        ones_(points_.size()) {
    Buffer<Index> order(points_.size());
    list_by_group(
        bits_.bits() + 1, [&](std::size_t point) { return bits_.ones(points_.row(point)); }, order,
        run);
    points_.arrange(std::move(order), run);
    run.for_each(blocks(), 1, [&](std::size_t block) {
      const Range own = points_of(block);
      QueryBatch rows;
      rows.assign(bits_, points_.rows() + own.begin, own.size());
      sliced_.clear(block);
      for (std::size_t slot = 0; slot < own.size(); ++slot) {
        sliced_.put(own.begin + slot, rows[slot]);
        ones_[own.begin + slot] = rows[slot].ones;
      }
    });
  }

  void join(const Search& search) const override { search_in_order(search, bits_); }

  void search(const Search& search) const {
    const std::optional<BitRows> from = bits_.like_these(search.from);
    if (!from) return scan_rows(search);
    search_in_order(search.in_order(rows_by_ones(search, *from)), *from);
  }

  void find_pairs(const RadiusSearch& search) const {
    const std::optional<BitRows> from = bits_.like_these(search.from);
    if (!from || search.reach.of_all >= 1) return scan_within(search);
    if (search.is_join()) return find_in_order(search, *from);
    find_in_order(search.in_order(rows_by_ones(search, *from)), *from);
  }

 private:
  /// The queries that one thread takes through the blocks together, while a block is in the cache.
  struct Batch {
    const Search& search;
    Shortlists shortlists;
    Shortlists::Scratch scratch;
    QueryBatch queries;
  };

  template <class Sink>
  static Buffer<Index> rows_by_ones(const SearchFor<Sink>& search, const BitRows& from) {
    return search.rows_by_key([&](Index query) { return from.ones(search.rows[query]); });
  }

  Range points_of(std::size_t block) const {
    return {block * kBlockRows, std::min((block + 1) * kBlockRows, ones_.size())};
  }

  /// A few queries read too little of a block to be worth fetching it whole.
  std::size_t lines_to_prefetch(std::size_t queries) const {
    return queries < 32 ? 0 : divide_up(sliced_.columns(), queries);
  }

  std::size_t blocks() const { return divide_up(ones_.size(), kBlockRows); }

  void search_in_order(const Search& search, const BitRows& from) const {
    const std::size_t grain =
        std::clamp<std::size_t>(search.queries / (16 * search.run.threads()), 64, 1024);
    const auto worker = [&](Run::Ranges& ranges) {
      Batch batch{search,
                  Shortlists(std::min(grain, search.queries), search.width),
                  Shortlists::Scratch(search),
                  {}};
      while (const Range range = ranges.next()) search_batch(range, from, batch);
    };
    search.run.share(search.queries, grain, worker, kSearchStage);
  }

  void search_batch(Range queries, const BitRows& from, Batch& batch) const {
    const Search& search = batch.search;
    batch.queries.assign(from, search.rows + queries.begin, queries.size());
    for (std::size_t query = queries.begin; query < queries.end; ++query)
      batch.shortlists.open(query - queries.begin, static_cast<Index>(query),
                            float_above(search.reach_of(query)));

    const auto alike =
        std::lower_bound(ones_.begin(), ones_.end() - 1, batch.queries[queries.size() / 2].ones);
    const std::size_t middle =
        search.is_join() ? queries.begin + queries.size() / 2 : alike - ones_.begin();
    const std::size_t home = middle / kBlockRows;
    std::vector<std::size_t> route;
    for (std::size_t step = 0; route.size() < blocks(); ++step) {
      if (step <= home) route.push_back(home - step);
      if (step > 0 && home + step < blocks()) route.push_back(home + step);
    }
    for (std::size_t at = 0; at < route.size(); ++at) {
      meet(route[at], route[(at + 1) % route.size()], batch);
    }
    for (std::size_t slot = 0; slot < queries.size(); ++slot)
      batch.shortlists.finish(slot, true, batch.scratch);
  }

  void meet(std::size_t block, std::size_t next_block, Batch& batch) const {
    batch.search.run.poll();
    const std::size_t first = block * kBlockRows;
    const std::uint32_t* ones = &ones_[first];
    const std::uint32_t most = ones_[points_of(block).end - 1];
    const std::size_t lines = lines_to_prefetch(batch.queries.size());
    BitHit hits[kBlockRows];
    for (std::size_t slot = 0; slot < batch.queries.size(); ++slot) {
      sliced_.prefetch_share(next_block, slot, lines);
      const SlicedBits::Query query = batch.queries[slot];
      if (batch.shortlists.limit(slot) >= 1) guess_limit(block, most, slot, batch, hits);
      const std::uint32_t needed =
          SlicedBits::bits_needed(batch.shortlists.limit(slot), query.ones, ones[0]);
      if (needed > std::min(query.ones, most)) continue;
      const BitHit* end = sliced_.match(block, query, needed, hits);
      for (const BitHit* hit = hits; hit != end; ++hit) {
        const std::uint32_t either = query.ones + ones[hit->member] - hit->both;
        const float distance = static_cast<float>(either - hit->both) / static_cast<float>(either);
        const Candidate candidate{distance * (1 - 0x1p-21F), distance * (1 + 0x1p-21F),
                                  static_cast<Index>(first + hit->member)};
        if (candidate.lower <= batch.shortlists.limit(slot))
          batch.shortlists.offer(slot, candidate, batch.scratch);
      }
    }
  }

  /// Without a limit nearly the whole block would be offered. Counting again is cheaper: lower the
  /// bar until a list's worth of targets clear it.
  void guess_limit(std::size_t block, std::uint32_t most, std::size_t slot, Batch& batch,
                   BitHit* hits) const {
    const SlicedBits::Query query = batch.queries[slot];
    if (batch.search.width > kBlockRows / 4) return;
    for (std::uint32_t bar = std::min(query.ones, most) * 2 / 3; bar > 1; bar -= 1 + bar / 8) {
      if (static_cast<std::size_t>(sliced_.match(block, query, bar, hits) - hits) <
          batch.search.width)
        continue;
      return batch.shortlists.restrict(slot, float_above(tanimoto_distance(bar, query.ones, most)));
    }
  }

  /// In a self-join, a block of queries meets only itself and the blocks after it.
  void find_in_order(const RadiusSearch& search, const BitRows& from) const {
    filter_pairs(search, search.queries, kBlockRows, [&](Range range, PairFilter& filter) {
      QueryBatch queries;
      queries.assign(from, search.rows + range.begin, range.size());
      for (std::size_t block = search.is_join() ? range.begin / kBlockRows : 0; block < blocks();
           ++block) {
        if (search.is_join() && search.collector.is_settled(range, points_of(block))) continue;
        find_in_block(search, block, queries, range.begin, filter);
        filter.flush();
        search.run.poll();
      }
    });
  }

  void find_in_block(const RadiusSearch& search, std::size_t block, const QueryBatch& queries,
                     std::size_t first_query, PairFilter& filter) const {
    const std::size_t first = block * kBlockRows;
    const std::size_t lines = lines_to_prefetch(queries.size());
    BitHit hits[kBlockRows];
    for (std::size_t slot = 0; slot < queries.size(); ++slot) {
      if (block + 1 < blocks()) sliced_.prefetch_share(block + 1, slot, lines);
      const auto query = static_cast<Index>(first_query + slot);
      sliced_.match_within(block, queries[slot], search.reach.of_all, &ones_[first], ones_[first],
                           hits, [&](std::uint32_t member) {
                             const auto point = static_cast<Index>(first + member);
                             if (!search.is_join() || query < point) filter.accept(query, point);
                           });
    }
  }

  BitRows bits_;
  SlicedBits sliced_;
  Buffer<std::uint32_t> ones_;
};

}  // namespace nnclust::detail
