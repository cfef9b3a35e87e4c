// The leading principal axes of wide rows, and the rows' coordinates along them.
#pragma once

#include <algorithm>
#include <nnclust/index/tiles/fixed_coding.hpp>
#include <vector>

#define NNCLUST_KERNEL "nnclust/index/tiles/projection/products.inl"
#include <nnclust/core/simd/each_path.inl>

namespace nnclust::detail {

/// The right-hand factor of a product.
class Factor {
 public:
  Factor(const CodedRows& rows, std::size_t count, std::size_t dimensions)
      : words_(divide_up(dimensions, 2)) {
    database_.count = count;
    database_.steps = rows.steps;
    lay_out_panels(rows.words.data(), rows.stride, count, words_, database_.panels);
  }

  std::size_t size() const { return database_.count; }

  /// For each of `rows` in turn, its dot products with all of this factor's.
  Buffer<float> times(const CodedRows& rows, Run& run) const {
    Buffer<float> products(rows.count * size());
    run.share(rows.count, 2 * TileScorer::kQueryBatch, [&](Run::Ranges& ranges) {
      while (const Range range = ranges.next()) times(rows, range, &products[range.begin * size()]);
    });
    return products;
  }

  void times(const CodedRows& rows, Range range, float* products) const {
    with_simd([&](auto path) { multiply_codes(path, rows, range, database_, words_, products); });
  }

  /// How many times longer a vector can be after the product, by Gershgorin's circles. `rows` are
  /// those that it was made from.
  double stretch(const CodedRows& rows, Run& run) const {
    const Buffer<float> gram = times(rows, run);
    double most = 0;
    for (std::size_t i = 0; i < size(); ++i) {
      double sum = 0;
      for (std::size_t j = 0; j < size(); ++j) sum += std::abs(gram[i * size() + j]);
      most = std::max(most, sum);
    }
    return std::sqrt(most);
  }

 private:
  std::size_t words_;
  DatabaseRows database_;
};

inline CodedRows code_matrix(MatrixView<float> matrix, Run& run) {
  const Coordinates values{matrix};
  const Buffer<Index> numbers = counting(matrix.rows);
  return FixedCoding{values, std::vector<double>(matrix.columns), 1, 0}.code(
      {values, numbers.data()}, numbers.data(), matrix.rows, run);
}

/// About the `count` leading axes of the sampled points, in order, by orthogonal iteration. They
/// need not be exact: any axes give lower bounds, and these only give closer ones.
inline CodedRows principal_axes(const FixedCoding& coding, const RowsOf& source,
                                const std::vector<Index>& sample, std::size_t count, Run& run) {
  constexpr int kIterations = 2;
  const std::size_t dimensions = coding.centre.size(), draws = sample.size();
  const std::size_t stride = round_up(dimensions, 2 * kMaxLanes);
  Buffer<float> transposed(dimensions * draws), axes(count * stride, 0);
  run.for_each(draws, 64, [&](std::size_t draw) {
    std::vector<double> gaps = source.values.point(source.rows[sample[draw]]);
    // At unit length, no outlier can take the axes for itself.
    const double length = point_distance(gaps.data(), coding.centre.data(), dimensions, 2);
    const double shrink = length > 1e-300 && length < kInfinity ? 1 / length : 0;
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
      const auto value = static_cast<float>((gaps[axis] - coding.centre[axis]) * shrink);
      transposed[axis * draws + draw] = value;
      if (draw < count) axes[draw * stride + axis] = value;
    }
  });
  const Factor columns(code_matrix({transposed.data(), dimensions, draws}, run), dimensions, draws);
  CodedRows coded_rows = coding.code(source, sample.data(), draws, run);
  for (float& step : coded_rows.steps) step = step > 0 ? 1 / kCodeNorm : 0;
  const Factor rows(coded_rows, draws, dimensions);

  const auto coded_axes = [&] {
    return code_matrix({axes.data(), count, dimensions, stride}, run);
  };
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const Buffer<float> weights = rows.times(coded_axes(), run);
    const Buffer<float> sums = columns.times(code_matrix({weights.data(), count, draws}, run), run);
    for (std::size_t i = 0; i < count; ++i)
      std::copy_n(&sums[i * dimensions], dimensions, &axes[i * stride]);
    with_simd([&](auto path) { orthonormalize(path, axes.data(), count, stride); });
  }
  return coded_axes();
}

}  // namespace nnclust::detail
