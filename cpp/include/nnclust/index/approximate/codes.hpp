// Rows as 16-bit integers in one frame. All that follows is exact integer arithmetic, which is why
// an approximate search gives one answer on every processor and in any order of work.
#pragma once

#include <algorithm>
#include <nnclust/index/norms.hpp>
#include <nnclust/index/points.hpp>
#include <vector>

namespace nnclust::detail {

class Codes {
 public:
  /// No code is longer, so that a squared distance fits in 31 bits.
  static constexpr double kLongest = 23'000;

  Codes(std::size_t count, std::size_t dimensions)
      : words_(divide_up(dimensions, 2)), values_(count * 2 * words_), squares_(count) {}

  /// Copies of some of `all`.
  Codes(const Codes& all, const Buffer<Index>& chosen) : Codes(chosen.size(), all.dimensions()) {
    for (std::size_t i = 0; i < size(); ++i) {
      std::copy_n(all[chosen[i]], dimensions(), &values_[i * dimensions()]);
      squares_[i] = all.squares_[chosen[i]];
    }
  }

  std::size_t size() const { return squares_.size(); }
  std::size_t words() const { return words_; }
  std::size_t dimensions() const { return 2 * words_; }
  const std::int16_t* operator[](std::size_t i) const { return &values_[i * dimensions()]; }
  const std::int32_t& squares(std::size_t i) const { return squares_[i]; }

  /// From `value(axis)` for the axes below `count`. Returns false if it had to be shortened.
  template <class Value>
  bool set(std::size_t i, std::size_t count, Value value) {
    std::int16_t* code = &values_[i * dimensions()];
    code[dimensions() - 1] = 0;
    for (std::size_t axis = 0; axis < count; ++axis) {
      // Adding it leaves the nearest integer in the low bits; past 16 of them, the value saturates.
      constexpr float kRounder = 0x1.8p23F;
      const auto shifted = bit_cast<std::int32_t>(static_cast<float>(value(axis)) + kRounder);
      const auto zero = bit_cast<std::int32_t>(kRounder);
      code[axis] =
          static_cast<std::int16_t>(std::clamp(shifted, zero - INT16_MAX, zero + INT16_MAX) - zero);
    }
    const double squares = sum_of_squares(code);
    const double length = std::sqrt(squares);
    const bool fits = length <= kLongest;
    for (std::size_t axis = 0; !fits && axis < count; ++axis)
      code[axis] = static_cast<std::int16_t>(code[axis] * kLongest / length);
    squares_[i] = static_cast<std::int32_t>(fits ? squares : sum_of_squares(code));
    return fits;
  }

 private:
  double sum_of_squares(const std::int16_t* code) const {
    std::uint64_t sum = 0;
    for (std::size_t axis = 0; axis < dimensions(); ++axis)
      sum += static_cast<std::uint32_t>(code[axis] * code[axis]);
    return static_cast<double>(sum);
  }

  std::size_t words_;
  Buffer<std::int16_t> values_;
  Buffer<std::int32_t> squares_;
};

/// The points in the order of hashes of their coordinates. Samples from its ends keep their other
/// members when a row comes or goes, and so the cells and the lists barely change.
class Shuffle {
 public:
  Shuffle(const Points& points, Run& run) {
    const Coordinates& coordinates = points.space().coordinates();
    std::vector<std::uint32_t> factors(coordinates.dimensions());
    for (std::size_t axis = 0; axis < factors.size(); ++axis)
      factors[axis] = static_cast<std::uint32_t>(scramble(axis));
    const auto hash = [&](const auto* row) {
      std::uint64_t sum = 0;
      for (std::size_t axis = 0; axis < factors.size(); ++axis) {
        // Adding 0 turns -0 into 0.
        const std::uint64_t bits = bit_cast<std::uint64_t>(static_cast<double>(row[axis]) + 0.0);
        sum += std::uint64_t{static_cast<std::uint32_t>(bits ^ bits >> 32)} * factors[axis];
      }
      return scramble(sum);
    };
    Buffer<std::uint64_t> hashes(points.size());
    run.for_each_with(
        points.size(), row_grain(factors.size()),
        [&] { return std::vector<float>(factors.size()); },
        [&](std::size_t point, std::vector<float>& room) {
          hashes[point] = coordinates.with_point(points.row(point), room.data(), hash);
        });
    const auto key = [&](Index point, std::size_t level) {
      return level == 0 ? hashes[point] : static_cast<std::uint64_t>(point);
    };
    order_.reserve(points.size());
    for (const Keyed& entry : sort_by_keys(points.size(), 2, key, run))
      order_.push_back(entry.item);
  }

  Buffer<Index> first(std::size_t count) const {
    return {order_.data(), order_.data() + std::min(count, order_.size())};
  }
  Buffer<Index> last(std::size_t count) const {
    return {order_.data() + order_.size() - std::min(count, order_.size()),
            order_.data() + order_.size()};
  }

 private:
  Buffer<Index> order_;
};

/// The centre and scale that put nearly all rows well within the longest code.
class CodeFrame {
 public:
  CodeFrame(const Points& points, const Shuffle& shuffle)
      : coordinates_(points.space().coordinates()), centre_(coordinates_.dimensions()) {
    measure(points, shuffle);
  }

  /// Marks in `is_clipped` the rows that lie too far out.
  Codes encode(const Points& points, const Buffer<Index>& chosen, Buffer<std::uint8_t>& is_clipped,
               Run& run) const {
    Codes codes(chosen.size(), centre_.size());
    is_clipped.resize(chosen.size());
    const auto encode_one = [&](std::size_t i, std::vector<float>& room) {
      if (i + 2 < chosen.size()) coordinates_.prefetch(points.row(chosen[i + 2]));
      const auto set = [&](const auto* row) {
        return codes.set(i, centre_.size(),
                         [row, centre = centre_.data(), scale = scale_](std::size_t axis) {
                           return (row[axis] - centre[axis]) * scale;
                         });
      };
      is_clipped[i] = coordinates_.with_point(points.row(chosen[i]), room.data(), set) ? 0 : 1;
    };
    run.for_each_with(
        chosen.size(), row_grain(centre_.size()),
        [&] { return std::vector<float>(centre_.size()); }, encode_one);
    return codes;
  }

 private:
  /// By medians and a high quantile, which outliers do not move.
  void measure(const Points& points, const Shuffle& shuffle) {
    constexpr std::size_t kForCentre = 31, kForRadius = 512;
    std::vector<std::vector<double>> few;
    for (const Index point : shuffle.first(kForCentre))
      few.push_back(coordinates_.point(points.row(point)));
    std::vector<double> values(few.size()), radii;
    for (std::size_t axis = 0; axis < centre_.size(); ++axis) {
      for (std::size_t i = 0; i < few.size(); ++i) values[i] = few[i][axis];
      std::nth_element(values.data(), &values[few.size() / 2], values.data() + few.size());
      centre_[axis] = values[few.size() / 2];
    }
    for (const Index point : shuffle.first(kForRadius)) {
      values = coordinates_.point(points.row(point));
      radii.push_back(point_distance(values.data(), centre_.data(), centre_.size(), 2));
    }
    std::sort(radii.begin(), radii.end());
    scale_ = Codes::kLongest / 2 / std::max(radii[radii.size() * 995 / 1000], 1e-300);
  }

  const Coordinates& coordinates_;
  std::vector<double> centre_;
  double scale_ = 1;
};

}  // namespace nnclust::detail
