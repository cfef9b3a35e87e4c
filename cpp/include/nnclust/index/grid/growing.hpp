// A growing index for coordinates that a few axes tell apart: a hashed grid.
#pragma once

#include <algorithm>
#include <array>
#include <nnclust/index/growing.hpp>
#include <numeric>
#include <vector>

namespace nnclust::detail {

/// Rows that are within a length in any p-norm are also within it along each axis.
class GridAxes {
 public:
  static constexpr std::size_t kMost = 4;
  using Point = std::array<double, kMost>;

  /// Takes the axes along which the fewest sampled pairs are within `reach`.
  GridAxes(const Space& space, double reach)
      : coordinates_(space.coordinates()), axes_(coordinates_.dimensions()) {
    std::iota(axes_.begin(), axes_.end(), 0);
    if (axes_.size() <= kMost) return;
    const std::size_t draws = std::min<std::size_t>(space.size(), 1024);
    std::vector<std::vector<bool>> is_close(draws);
    std::vector<std::size_t> close(axes_.size());
    for (std::size_t draw = 0; draw < draws; ++draw) {
      const auto a = coordinates_.point(static_cast<Index>(scramble(2 * draw) % space.size()));
      const auto b = coordinates_.point(static_cast<Index>(scramble(2 * draw + 1) % space.size()));
      for (const std::size_t axis : axes_) {
        is_close[draw].push_back(std::abs(a[axis] - b[axis]) <= 2 * reach);
        close[axis] += is_close[draw].back() ? 1 : 0;
      }
    }
    std::stable_sort(axes_.begin(), axes_.end(),
                     [&](std::size_t a, std::size_t b) { return close[a] < close[b]; });
    axes_.resize(kMost);
    std::size_t met = 0;
    for (std::size_t draw = 0; draw < draws; ++draw) {
      met += std::all_of(axes_.begin(), axes_.end(),
                         [&](std::size_t axis) { return is_close[draw][axis]; })
                 ? 1
                 : 0;
    }
    are_selective_ = met * 200 < draws;
  }

  bool are_selective() const { return are_selective_; }
  std::size_t size() const { return axes_.size(); }

  Point point(Index row) const {
    thread_local std::vector<float> room;
    room.resize(coordinates_.dimensions());
    Point result{};
    const auto read = [&](const auto* values) {
      for (std::size_t i = 0; i < axes_.size(); ++i) result[i] = values[axes_[i]];
    };
    coordinates_.with_point(row, room.data(), read);
    return result;
  }

 private:
  const Coordinates& coordinates_;
  std::vector<std::size_t> axes_;
  bool are_selective_ = true;
};

/// Cells are twice the reach wide, so a query meets two along each axis. Every row has a place kept
/// in its cell's bucket, so that a bucket's members lie together without ever being moved.
class GrowingGrid final : public GrowingIndex {
 public:
  GrowingGrid(GridAxes axes, std::size_t rows, double reach, Run& run)
      : axes_(std::move(axes)),
        reach_(reach),
        buckets_(std::size_t{2} << bit_width(rows / 2), Bucket{0, 0}),
        bucket_of_(rows),
        members_(rows),
        points_(rows * axes_.size()) {
    run.for_each(rows, kLightGrain, [&](std::size_t row) {
      const GridAxes::Point point = axes_.point(static_cast<Index>(row));
      std::uint64_t hash = 0;
      for (std::size_t axis = 0; axis < axes_.size(); ++axis)
        hash += hash_of(cell(point[axis]), axis);
      bucket_of_[row] = bucket_for(hash);
    });
    for (const std::uint32_t bucket : bucket_of_) ++buckets_[bucket].end;
    std::uint32_t total = 0;
    for (Bucket& bucket : buckets_) {
      const std::uint32_t room = bucket.end;
      bucket = {total, total};
      total += room;
    }
  }

  void add(Index row) override {
    const std::size_t place = buckets_[bucket_of_[row]].end++;
    members_[place] = static_cast<Index>(rows_.size());
    std::copy_n(axes_.point(row).data(), axes_.size(), &points_[place * axes_.size()]);
    GrowingIndex::add(row);
  }

  void expect(const Index* queries, std::size_t count) override {
    visits_.clear();
    for (std::size_t slot = 0; slot < count; ++slot) {
      plan_visits(axes_.point(queries[slot]));
      visit_starts_[slot + 1] = visits_.size();
    }
    for (const std::uint32_t bucket : visits_)
      prefetch(points_.data() + buckets_[bucket].begin * axes_.size());
  }

  void suggest(Index query, std::size_t slot, std::vector<Index>& members) override {
    const GridAxes::Point point = axes_.point(query);
    const std::size_t axes = axes_.size();
    for (std::size_t visit = visit_starts_[slot]; visit < visit_starts_[slot + 1]; ++visit) {
      const Bucket bucket = buckets_[visits_[visit]];
      std::size_t size = members.size();
      members.resize(size + bucket.end - bucket.begin);
      for (std::size_t place = bucket.begin; place < bucket.end; ++place) {
        double gap = 0;
        for (std::size_t axis = 0; axis < axes; ++axis)
          gap = std::max(gap, std::abs(point[axis] - points_[place * axes + axis]));
        members[size] = members_[place];
        size += gap <= reach_ ? 1 : 0;
      }
      members.resize(size);
    }
  }

 private:
  struct Bucket {
    std::uint32_t begin, end;
  };

  /// Where cells are finer than the values themselves, each value is a cell.
  double cell(double value) const {
    const double cells = value / (2 * reach_);
    return std::abs(cells) < 0x1p53 ? std::floor(cells) : value;
  }
  static std::uint64_t hash_of(double cell, std::size_t axis) {
    return scramble(scramble(ordered_bits(cell)) + axis);
  }
  std::uint32_t bucket_for(std::uint64_t hash) const {
    return static_cast<std::uint32_t>(hash & (buckets_.size() - 1));
  }

  void plan_visits(const GridAxes::Point& point) {
    hashes_.assign(1, 0);
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      std::array<double, 3> cells{cell(point[axis] - reach_), cell(point[axis]),
                                  cell(point[axis] + reach_)};
      const auto distinct = std::unique(cells.begin(), cells.end()) - cells.begin();
      const std::size_t before = hashes_.size();
      hashes_.resize(before * distinct);
      for (std::size_t choice = distinct; choice-- > 0;) {
        const std::uint64_t hash = hash_of(cells[choice], axis);
        for (std::size_t i = 0; i < before; ++i) hashes_[choice * before + i] = hashes_[i] + hash;
      }
    }
    const auto first = static_cast<std::ptrdiff_t>(visits_.size());
    for (const std::uint64_t hash : hashes_) {
      if (std::count(visits_.begin() + first, visits_.end(), bucket_for(hash)) != 0) continue;
      visits_.push_back(bucket_for(hash));
      prefetch(&buckets_[visits_.back()]);
    }
  }

  GridAxes axes_;
  double reach_;
  Buffer<Bucket> buckets_;
  Buffer<std::uint32_t> bucket_of_;
  Buffer<Index> members_;
  Buffer<double> points_;
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint32_t> visits_;
  std::array<std::size_t, kBatch + 1> visit_starts_{};
};

}  // namespace nnclust::detail
