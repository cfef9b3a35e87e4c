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

inline void rank_cells(Path /*path*/, const Cell& all, const Codes& centroids, ChosenCodes codes,
                       NearestCells& found, CellRoom& room) {
  Tournament tournament(all.size());
  const auto rank = [&](const ScoredQueries& scored) {
    for (std::size_t r = 0; r < scored.count; ++r) {
      float* scores = scored.scores + r * all.padded_size();
      sharpen_scores(codes.codes[scored.numbers[r]], scored.residuals[r].step, centroids, scores);
      tournament.take_least(scores, found.width, &found.keys[scored.numbers[r] * found.width]);
    }
  };
  score_cell(all, codes, room, [](Index /*code*/) {}, rank);
}
