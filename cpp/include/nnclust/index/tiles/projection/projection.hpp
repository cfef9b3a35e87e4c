// Rows are no farther apart along a few principal axes than they are in full, nor once they are
// clipped to fit bytes. So far cells can be joined in narrow, coarse tiles, and only the pairs that
// these cannot rule out are scored in full.
#pragma once

#include <algorithm>
#include <nnclust/index/tiles/projection/axes.hpp>
#include <nnclust/index/tiles/projection/byte_codes.hpp>
#include <optional>

namespace nnclust::detail {

/// Turns rows that are coded by `coding` into bytes.
class Projection {
 public:
  static constexpr std::size_t kAllColumns = 0;  ///< In place of a count of axes.

  /// Along the first `count` of the axes. The sample sets the step.
  Projection(FixedCoding own, const CodedRows& axes, std::size_t count, const CodedRows& sample,
             Run& run)
      : coding(std::move(own)), bytes_each_(bytes_each_for(count, coding.centre.size())) {
    // Axes are zero if the sample has no spread, and zero times no limit would be NaN.
    if (count != kAllColumns)
      stretch_ = std::max(1.0, axes_.emplace(axes, count, coding.centre.size()).stretch(axes, run));
    std::vector<float> steps(sample.count);
    for_each_row(sample, run, [&](std::size_t i, const float* values) {
      steps[i] = ByteCodes::step_to_fit(values, bytes_each_);
    });
    // Clipping a few rows a little loses less than coarser steps for all would.
    const auto fitted = steps.begin() + static_cast<std::ptrdiff_t>(steps.size() * 4 / 5);
    std::nth_element(steps.begin(), fitted, steps.end());
    step_ = std::max(*fitted, 1e-15F);
  }

  static std::size_t bytes_each_for(std::size_t count, std::size_t dimensions) {
    return round_up(count != kAllColumns ? count : dimensions, ByteCodes::kMixed);
  }

  FixedCoding coding;

  /// How many steps long a unit of length can become.
  double stretch() const { return stretch_ / step_; }

  ByteCodes to_bytes(const CodedRows& rows, Run& run, const char* stage = nullptr) const {
    ByteCodes bytes(rows.count, bytes_each_);
    for_each_row(
        rows, run, [&](std::size_t i, float* values) { bytes.set(i, values, step_); }, stage);
    return bytes;
  }

 private:
  /// Calls `use(row, its mixed coordinates)`.
  template <class Use>
  void for_each_row(const CodedRows& rows, Run& run, Use use, const char* stage = nullptr) const {
    constexpr std::size_t kBatch = TileScorer::kQueryBatch;
    const auto worker = [&](Run::Ranges& ranges) {
      Buffer<float> values(kBatch * bytes_each_);
      while (const Range range = ranges.next()) {
        for (std::size_t first = range.begin; first < range.end; first += kBatch) {
          const Range batch{first, std::min(first + kBatch, range.end)};
          axes_ ? axes_->times(rows, batch, values.data()) : decode(rows, batch, values.data());
          for (std::size_t i = 0; i < batch.size(); ++i) {
            ByteCodes::mix(&values[i * bytes_each_], bytes_each_);
            use(first + i, &values[i * bytes_each_]);
          }
        }
      }
    };
    run.share(rows.count, 4 * kBatch, worker, stage);
  }

  void decode(const CodedRows& rows, Range range, float* values) const {
    const std::size_t half = bytes_each_ / 2;
    for (std::size_t i = range.begin; i < range.end; ++i, values += bytes_each_) {
      const std::int32_t* words = &rows.words[i * rows.stride];
      const float step = rows.steps[i];
      for (std::size_t at = 0; at < half; ++at) {
        values[at] = static_cast<float>(static_cast<std::int16_t>(words[at])) * step;
        values[half + at] = static_cast<float>(words[at] >> 16) * step;
      }
    }
  }

  std::size_t bytes_each_;
  std::optional<Factor> axes_;
  double stretch_ = 1;
  float step_;
};

}  // namespace nnclust::detail
