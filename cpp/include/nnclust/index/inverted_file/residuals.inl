/// Returns the step.
inline float code_row(Path /*path*/, const std::int16_t* code, const Codes& centroids,
                      std::size_t cell, std::int16_t* gaps, std::int8_t* bytes) {
  return code_residual(code, centroids[cell], centroids.dimensions(), 0, gaps, bytes).step;
}

/// The loop is in the form that compilers turn into one multiplication of 16-bit lanes.
inline void decode_row(Path /*path*/, const std::int16_t* __restrict centroid,
                       const std::int8_t* __restrict bytes, std::int16_t factor, std::size_t stride,
                       std::int16_t* __restrict code) {
  for (std::size_t at = 0, end = whole_vectors(stride); at < end; ++at) {
    const auto high = static_cast<std::int16_t>(bytes[at] * 256);
    const auto gap = static_cast<std::int16_t>((((high * factor) >> 14) + 1) >> 1);
    code[at] = static_cast<std::int16_t>(centroid[at] + gap);
  }
}
