// The evidence that the border between two clusters is real. docs/auto-cluster.md defines it.
#pragma once

#include <algorithm>
#include <cmath>
#include <nnclust/core/simd/vectors.hpp>
#include <nnclust/core/tuning.hpp>
#include <nnclust/graph/agglomeration.hpp>
#include <vector>

namespace nnclust::detail {

/// Logarithms are rounded to whole units before they are summed, so that no order can change a sum.
inline constexpr double kLogUnit = 1024;

/// Sums over the vertices of a cluster.
struct Region {
  double vertices = 0;
  double rows = 0;
  double volume = 0;
  double log_radii = 0;
  double spreads = 0;
  double connectivity = 0;  ///< Of the edges at its vertices.
  double overlap = 0;       ///< Likewise.
  /// A running mean of the connectivity across the merges that built it, each by the share it
  /// added.
  double inner_connectivity = 0;

  void absorb(const Region& other, const Cut& cut) {
    const double share = std::min(vertices, other.vertices) / (vertices + other.vertices);
    const double of_larger =
        vertices > other.vertices ? inner_connectivity : other.inner_connectivity;
    inner_connectivity =
        baseline::rounded(of_larger * (1 - share)) + baseline::rounded(cut.connectivity * share);
    vertices += other.vertices;
    rows += other.rows;
    volume += other.volume;
    log_radii += other.log_radii;
    spreads += other.spreads;
    connectivity += other.connectivity;
    overlap += other.overlap;
  }
};

inline bool is_too_small(const Region& region) { return region.rows < kSmallestGroup; }

/// The three signs of a border are logarithms of ratios, inside over across, and 0 where there is
/// nothing to see.
struct Border {
  Border(const Region& x, const Region& y, const Cut& cut)
      : connectivity(cut.connectivity),
        overlap(cut.overlap),
        usual_overlap(cut.overlap),
        dimension(kLogUnit * (x.vertices + y.vertices) / (x.spreads + y.spreads + 1)),
        smaller_side(std::min(x.vertices, y.vertices)),
        rows_along(cut.connectivity * smaller_side /
                   (x.vertices < y.vertices ? x : y).connectivity) {
    if (is_too_small(x) || is_too_small(y)) return;
    const double rise = cut.log_radii / (2 * connectivity) -
                        std::max(x.log_radii / x.vertices, y.log_radii / y.vertices);
    valley = std::min(dimension, kDensityDimensions) * rise / kLogUnit;
    neck = std::log(std::min(x.inner_connectivity, y.inner_connectivity) / connectivity);
    overlap_drop = std::log(std::min(x.overlap / x.connectivity, y.overlap / y.connectivity) *
                            connectivity / overlap);
    usual_overlap = connectivity * (x.overlap / x.connectivity + y.overlap / y.connectivity) / 2;
  }

  /// In standard errors. The other signs count half.
  double valley_errors() const {
    return (valley + (neck + overlap_drop) / 2) * std::sqrt(rows_along);
  }

  double connectivity, overlap;
  double usual_overlap;  ///< What so much connectivity has inside, as a mean of both clusters.
  double dimension;
  double smaller_side;      ///< Its vertices.
  double rows_along;        ///< The border has as much connectivity as so many of them.
  double valley = 0;        ///< Of the density.
  double neck = 0;          ///< Of the connectivity across earlier merges.
  double overlap_drop = 0;  ///< Of the overlap of the lists.
};

/// What the bars are multiplied by.
inline double caution_for(std::size_t vertices) {
  const double growth = std::max(1.0, static_cast<double>(vertices) / kUsualRows);
  return 1 + baseline::rounded(kCaution * std::log(growth));
}

/// Errors shrink along a long border, but the best of many borders has some valley by luck.
inline bool is_beyond_luck(double valley, double caution) { return valley > caution - 1; }

inline bool has_neck_or_valley(const Border& border, double caution) {
  const double least_neck = kLeastDrop * (1 + kChanceNecks / border.dimension);
  return border.neck + (border.valley + border.overlap_drop) / 2 > caution * least_neck ||
         (border.valley_errors() > caution * kValleyErrors &&
          is_beyond_luck(border.valley, caution));
}

/// Evidence from several borders, of which none may be enough alone.
class PooledBorders {
 public:
  void add(const Border& border) {
    count_ += 1;
    connectivity_ += border.connectivity;
    overlap_ += border.overlap;
    usual_overlap_ += border.usual_overlap;
    dimensions_ += baseline::rounded(border.dimension * border.connectivity);
    smaller_sides_ += border.smaller_side;
    valley_errors_ += baseline::rounded(border.valley_errors());
    valleys_ += baseline::rounded(border.valley);
  }

  bool have_valleys(double caution) const {
    const double least =
        kPooledValleyErrors + (kValleyErrors - kPooledValleyErrors) / std::sqrt(count_);
    return valley_errors_ / count_ > caution * least && is_beyond_luck(valleys_ / count_, caution);
  }

  /// In d dimensions the bar is d / (d - 1) times as high: on a line, any chance gap has a drop.
  bool has_overlap_drop() const {
    const double drop =
        std::log(usual_overlap_ / overlap_) - kOverlapError / std::sqrt(smaller_sides_);
    return drop > 0 && drop * (1 - connectivity_ / dimensions_) > kLeastDrop;
  }

 private:
  double count_ = 0, connectivity_ = 0, overlap_ = 0, usual_overlap_ = 0, dimensions_ = 0;
  double smaller_sides_ = 0, valley_errors_ = 0, valleys_ = 0;
};

/// How many of the last borders are real together: the most that pass, as in the step-up test of
/// Benjamini and Hochberg (1995).
inline std::size_t count_real_borders(const std::vector<Border>& borders, double caution) {
  PooledBorders pooled;
  std::size_t most = 0;
  for (std::size_t last = 1; last <= borders.size(); ++last) {
    pooled.add(borders[borders.size() - last]);
    if (pooled.have_valleys(caution) || pooled.has_overlap_drop()) most = last;
  }
  return most;
}

}  // namespace nnclust::detail
