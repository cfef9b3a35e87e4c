// Rows with a distance between them: all that searches and algorithms know of the data.
#pragma once

#include <memory>
#include <nnclust/core/matrix.hpp>
#include <nnclust/core/sort.hpp>
#include <nnclust/spaces/coordinates.hpp>
#include <optional>

namespace nnclust {

/// A space of queries is a space with a *target*: of the two rows that its methods take, the first
/// is its own and the second the target's. Any other space is its own target.
class Space {
 public:
  /// What a search or an algorithm may assume.
  struct Traits {
    bool has_triangle_inequality = true;  ///< It holds for `length`s, within `slack`.
    double slack = 0;                     ///< Absolute error of a `length`, beyond its rounding.
    bool squares_lengths = false;   ///< Distances grow as squared lengths, so it fails for them.
    bool has_strangers = false;     ///< See `may_list`.
    bool is_convex = false;         ///< See `slope`.
    bool has_named_metric = false;  ///< If not, the options' metric says nothing about it.
    bool is_stored = false;         ///< Distances are looked up, and may be asymmetric.
    bool is_partial = false;        ///< Only some pairs are stored.
    double largest_distance = kInfinity;
    std::size_t key_levels = 0;  ///< See `sort_key`.
    std::size_t cost = 1;        ///< Rough nanoseconds for one distance.
    std::optional<Coordinates> coordinates;
  };

  Space(const Space&) = delete;
  Space& operator=(const Space&) = delete;
  virtual ~Space() = default;

  std::size_t size() const { return size_; }
  const Traits& traits() const { return traits_; }
  const Space& target() const { return *target_; }

  const Coordinates& coordinates() const {
    if (!traits_.coordinates) detail::reject("this space has no coordinates");
    return *traits_.coordinates;
  }

  /// The one routine whose results decide every order. It takes a batch, so that the virtual call
  /// costs nothing.
  virtual void distances(Index from, const Index* to, std::size_t count, double* out) const = 0;

  /// A row of `out` for each of `from`. Long dense rows take less time so than one by one.
  virtual void distances_between(const Index* from, std::size_t from_count, const Index* to,
                                 std::size_t to_count, double* out) const {
    for (std::size_t i = 0; i < from_count; ++i)
      distances(from[i], to, to_count, out + i * to_count);
  }

  double distance(Index from, Index to) const {
    double result = 0;
    distances(from, &to, 1, &result);
    return result;
  }

  /// An increasing function of distance, which makes a true metric of one that is not.
  virtual double length(double distance) const { return distance; }

  /// If `is_convex`, distance is a convex function of the Euclidean length between the coordinates,
  /// and this is its derivative; infinite where that is too steep to trust.
  virtual double slope(double /*length*/) const { return 1; }

  /// False for strangers: rows at distance 1 that have nothing in common.
  virtual bool may_list(Index /*a*/, Index /*b*/) const { return true; }

  /// An empty row is a stranger even to itself.
  virtual bool is_empty(Index row) const { return target_ == this && !may_list(row, row); }

  /// For the algorithms that take a pair to have one distance.
  virtual void require_symmetry(detail::Run& /*run*/) const {}

  /// The lexicographic order of the rows' values; 0 for identical rows.
  /// Without values, the index decides, and a query comes last.
  virtual int compare(Index a, Index b) const {
    return target_ == this ? detail::three_way(a, b) : 1;
  }

  /// Integers that agree with `compare`, level by level, and spare most calls to it.
  virtual std::uint64_t sort_key(Index /*row*/, std::size_t /*level*/) const { return 0; }

 protected:
  explicit Space(std::size_t size, const Space* target = nullptr)
      : size_(size), target_(target != nullptr ? target : this) {}

  Traits traits_;

 private:
  std::size_t size_;
  const Space* target_;
};

namespace detail {

using SpacePtr = std::shared_ptr<const Space>;

/// Unlike `std::make_shared`, it compiles one control block for every kind of space.
template <class Kind, class... Arguments>
SpacePtr own_space(Arguments&&... arguments) {
  const Space* space = new Kind(std::forward<Arguments>(arguments)...);
  return SpacePtr(space);
}

inline void check_columns(std::size_t of_queries, std::size_t of_data,
                          const char* unit = "columns") {
  if (of_queries != of_data)
    reject("the queries have ", of_queries, ' ', unit, ", but the data has ", of_data);
}

inline void require_every_pair(const Space& space) {
  if (space.traits().is_partial) {
    reject(
        "a sparse matrix of distances leaves pairs out, and this needs any pair's; pass the "
        "data, or a dense matrix");
  }
}

/// The rows in lexicographic order; copies are adjacent, lowest index first.
inline Buffer<Keyed> sort_rows(const Space& space, Run& run) {
  return sort_items(
      space.size(), space.traits().key_levels,
      [&](Index row, std::size_t level) { return space.sort_key(row, level); },
      [&](Index a, Index b) { return space.compare(a, b); }, run);
}

}  // namespace detail
}  // namespace nnclust
