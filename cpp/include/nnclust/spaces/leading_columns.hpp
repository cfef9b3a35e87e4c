// A radius that is small beside the data rules out most pairs by a few of their columns.
#pragma once

#include <memory>
#include <nnclust/spaces/space.hpp>
#include <vector>

namespace nnclust::detail {

/// The same rows and distances, with only the first of their Euclidean coordinates.
class LeadingColumns final : public Space {
 public:
  LeadingColumns(std::shared_ptr<const Space> whole, std::size_t columns)
      : Space(whole->size()), whole_(std::move(whole)) {
    Coordinates leading = whole_->coordinates();
    std::visit([&](auto& view) { view.columns = columns; }, leading.values);
    leading.has_axis_for_empty = false;
    leading.are_partial = true;
    traits_ = whole_->traits();
    traits_.coordinates = leading;
  }

  void distances(Index from, const Index* to, std::size_t count, double* out) const override {
    whole_->distances(from, to, count, out);
  }
  double length(double distance) const override { return whole_->length(distance); }
  bool may_list(Index a, Index b) const override { return whole_->may_list(a, b); }
  bool is_empty(Index row) const override { return whole_->is_empty(row); }
  int compare(Index a, Index b) const override { return whole_->compare(a, b); }
  std::uint64_t sort_key(Index row, std::size_t level) const override {
    return whole_->sort_key(row, level);
  }

 private:
  std::shared_ptr<const Space> whole_;
};

/// For a self-join within `radius`: the space with as few columns as a sample of pairs shows to be
/// fastest. It finds the same pairs.
inline std::shared_ptr<const Space> narrowed_for(double radius,
                                                 std::shared_ptr<const Space> space) {
  constexpr std::size_t kDraws = 128, kStep = 16;
  constexpr double kMeasuringCost = 64;  // for each column, against scoring it in bulk
  const auto& coordinates = space->traits().coordinates;
  if (!coordinates || coordinates->p != 2 || coordinates->dimensions() < 4 * kStep ||
      space->size() < 32 * kDraws)
    return space;
  std::vector<std::vector<double>> points(kDraws);
  for (std::size_t draw = 0; draw < kDraws; ++draw)
    points[draw] =
        coordinates->point(static_cast<Index>(spread_sample(draw, kDraws, space->size())));

  const double length = space->length(radius);
  const auto all = static_cast<double>(coordinates->dimensions());
  std::vector<double> sums(kDraws * (kDraws - 1) / 2, 0);
  std::pair<double, std::size_t> best{all / 2, 0};  // a smaller gain is not worth the pruning lost
  for (std::size_t end = kStep; static_cast<double>(end) < best.first; end += kStep) {
    double* sum = sums.data();
    double passing = 0;
    for (std::size_t a = 0; a < kDraws; ++a) {
      for (std::size_t b = 0; b < a; ++b, ++sum) {
        for (std::size_t axis = end - kStep; axis < end && *sum <= length * length; ++axis)
          *sum += (points[a][axis] - points[b][axis]) * (points[a][axis] - points[b][axis]);
        passing += *sum <= length * length ? 1 : 0;
      }
    }
    best = std::min(best, {static_cast<double>(end) +
                               kMeasuringCost * all * passing / static_cast<double>(sums.size()),
                           end});
  }
  return best.second == 0 ? space : std::make_shared<LeadingColumns>(space, best.second);
}

}  // namespace nnclust::detail
