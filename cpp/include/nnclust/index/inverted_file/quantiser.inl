/// Bytes cannot order centroids that are only a few steps from the code, so those are measured.
inline void sharpen_scores(const std::int16_t* code, float step, const Codes& centroids,
                           float* scores) {
  constexpr float kSharpSteps = 24;
  const std::size_t stride = centroids.stride();
  const auto sharp =
      splat<Floats>((kSharpSteps * kSharpSteps + static_cast<float>(stride)) * step * step);
  for (std::size_t first = 0; first < centroids.size(); first += kLanes) {
    for (unsigned mask = not_above(load<Floats>(scores + first), sharp); mask != 0;
         mask &= mask - 1) {
      const std::size_t cell = first + lowest_one(mask);
      const std::int16_t* centroid = centroids[cell];
      std::int32_t sum = 0;
      for (std::size_t at = 0; at < stride; ++at) {
        const auto gap = static_cast<std::int16_t>(code[at] - centroid[at]);
        sum += gap * gap;
      }
      scores[cell] = static_cast<float>(sum);
    }
  }
}

/// Takes the `count` least keys out of a tournament, which needs no branch. Its level of s nodes
/// starts at s, and the leaves are filled already.
inline void take_least(std::int32_t* tree, std::size_t leaves, std::size_t count,
                       std::int32_t* least) {
  for (std::size_t size = leaves / 2; size > 0; size /= 2) {
    for (std::size_t i = 0; i < size; ++i)
      tree[size + i] = std::min(tree[2 * size + i], tree[3 * size + i]);
  }
  for (std::int32_t winner = tree[1];;) {
    *least++ = winner;
    if (--count == 0) return;
    const auto leaf = static_cast<std::size_t>(winner);
    winner = INT32_MAX;
    for (std::size_t size = leaves; size > 1; size /= 2) {
      const std::size_t node = size + (leaf & (size - 1));
      tree[node] = winner;
      winner = std::min(winner, tree[node ^ (size / 2)]);
    }
  }
}

inline void rank_cells(Path /*path*/, const Cell& all, const Codes& centroids, ChosenCodes codes,
                       NearestCells& found, CellRoom& room) {
  const auto leaves = static_cast<std::size_t>(found.cell_mask) + 1;
  Buffer<std::int32_t> tree(2 * leaves, INT32_MAX);
  const auto rank = [&](const ScoredQueries& scored) {
    const std::int32_t mask = found.cell_mask, cells = static_cast<std::int32_t>(all.size());
    for (std::size_t r = 0; r < scored.count; ++r) {
      float* scores = scored.scores + r * all.padded_size();
      sharpen_scores(codes.codes[scored.numbers[r]], scored.residuals[r].step, centroids, scores);
      std::int32_t* keys = &tree[leaves];
      // Positive floats are in the order of their bits.
      for (std::int32_t cell = 0; cell < cells; ++cell)
        keys[cell] = (bit_cast<std::int32_t>(scores[cell]) & ~mask) | cell;
      take_least(tree.data(), leaves, found.width, &found.keys[scored.numbers[r] * found.width]);
    }
  };
  score_cell(all, codes, room, [](Index /*code*/) {}, rank);
}
