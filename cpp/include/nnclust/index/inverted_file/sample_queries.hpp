// The queries on which a search is calibrated.
#pragma once

#include <nnclust/index/inverted_file/codes.hpp>
#include <nnclust/index/inverted_file/recall.hpp>
#include <vector>

namespace nnclust::detail {

/// In groups, each of which must reach the recall. The first are rows of the data. Where rows lie
/// in tight clusters, those alone would make any search look easy, so the rest are made unlike
/// them.
class SampleQueries {
 public:
  /// With fewer, the groups' thresholds vary too much from one sample to the next.
  static constexpr std::size_t kFewest = 840;

  struct Group {
    Range queries;
    double standard_errors;  ///< By which its recall must exceed the one wanted.
  };

  explicit SampleQueries(const Codes& rows) : codes_(rows) {
    constexpr double kUsualMargin = RecallCurve::kUsualMargin;
    const std::size_t each = rows.size() / 5;
    groups_.push_back({{0, rows.size() - 3 * each}, kUsualMargin});
    // Rows moved by half the gap between two others.
    add_group(rows, each, {1, 0.5, -0.5}, kUsualMargin);
    // New topics: as spread out as the data, but near no row in particular.
    std::vector<double> alternating(16, 0.25);
    for (std::size_t i = 0; i < alternating.size(); i += 2) alternating[i] = -0.25;
    add_group(rows, each, alternating, kUsualMargin);
    // Means, around which many cells are equally near. They miss so unevenly that the usual margin
    // would slow every query.
    add_group(rows, each, std::vector<double>(8, 0.125), 1);
  }

  const Codes& codes() const { return codes_; }
  const std::vector<Group>& groups() const { return groups_; }

 private:
  /// Each query is a weighted sum of rows, of which the first is the one whose place it takes. The
  /// weights are powers of two, so that the sums are exact.
  void add_group(const Codes& rows, std::size_t count, const std::vector<double>& weights,
                 double standard_errors) {
    const std::size_t first = groups_.back().queries.end;
    groups_.push_back({{first, first + count}, standard_errors});
    for (std::size_t query = first; query < first + count; ++query) {
      std::vector<double> sums(rows.dimensions(), 0);
      for (std::size_t nth = 0; nth < weights.size(); ++nth) {
        const std::int16_t* row =
            rows[nth == 0 ? query : scramble(query * weights.size() + nth) % rows.size()];
        for (std::size_t axis = 0; axis < sums.size(); ++axis)
          sums[axis] += weights[nth] * row[axis];
      }
      codes_.set(query, [&](std::size_t axis) { return sums[axis]; });
    }
  }

  Codes codes_;
  std::vector<Group> groups_;
};

}  // namespace nnclust::detail
