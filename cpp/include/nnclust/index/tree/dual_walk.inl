// One query against all the points of a leaf, in floats measured from the leaf's lowest corner.

template <class Norm>
void join_leaves_in(const Norm& norm, LeafPair& pair, std::size_t a, std::size_t b,
                    bool is_one_leaf, PairFilter& filter) {
  constexpr std::size_t kSize = kLeafSize;
  const std::size_t dimensions = pair.tree.dimensions;
  const TreeNode leaf = pair.tree.nodes[b];
  const auto count = static_cast<std::size_t>(leaf.end - leaf.begin);
  const double* origin = pair.tree.box(b);
  const double* points = pair.tree.point(leaf.begin);
  const double scale = pair.scale;
  float* database = pair.database.data();
  double extents = 0;
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    extents += (origin[dimensions + axis] - origin[axis]) * scale;
    for (std::size_t i = 0; i < count; ++i)
      database[axis * kSize + i] =
          static_cast<float>((points[i * dimensions + axis] - origin[axis]) * scale);
  }
  // Rounding moves each point by a share of its offset, and each sum by a share of itself:
  // docs/error-bounds.md#trees.
  const double share = static_cast<double>(dimensions) * 0x1p-22 + 8 * Norm::error;
  const double error = extents * 0x1p-22 + share * std::max(pair.outer, 1.0);
  const Floats inner =
      norm.power(splat<Floats>(float_below(std::max(0.0, pair.inner - error)))) - FLT_MIN * 16;
  const Floats outer = norm.power(splat<Floats>(float_above(pair.outer + error)));

  const std::uint64_t real = (std::uint64_t{1} << count) - 1;
  float* query = pair.query.data();
  static_assert(kSize <= kMostMarked);
  Marks sure;
  const Index begin = pair.queries.nodes[a].begin, end = pair.queries.nodes[a].end;
  for (Index own = begin; own < end; ++own) {
    const double* place = pair.queries.point(own);
    for (std::size_t axis = 0; axis < dimensions; ++axis)
      query[axis] = static_cast<float>((place[axis] - origin[axis]) * scale);
    std::uint64_t near = 0, unsure = 0;
    NNCLUST_UNROLL
    for (std::size_t first = 0; first < kSize; first += kLanes) {
      Floats sums{};
      for (std::size_t axis = 0; axis < dimensions; ++axis)
        sums = norm.add(sums, load<Floats>(database + axis * kSize + first) - query[axis]);
      near |= std::uint64_t{not_above(sums, outer)} << first;
      unsure |= std::uint64_t{not_above(inner, sums)} << first;
    }
    // Within one leaf, each pair is left to its later point.
    near &= is_one_leaf ? real >> (end - own) : real;
    sure[own - begin] = static_cast<std::uint32_t>(near & ~unsure);
    for (unsure &= near; unsure != 0; unsure &= unsure - 1)
      filter.check(own, leaf.begin + lowest_one(unsure));
  }
  filter.accept_marked(pair.queries.points_of(a), pair.tree.points_of(b), sure);
}

inline void join_leaves(Path /*path*/, LeafPair& pair, std::size_t a, std::size_t b,
                        bool is_one_leaf, PairFilter& filter) {
  const KdTree& tree = pair.tree;
  with_norm(tree.p, [&](auto norm) { join_leaves_in(norm, pair, a, b, is_one_leaf, filter); });
}
