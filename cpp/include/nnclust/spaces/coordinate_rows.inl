/// The same floats on every path: multiplying by `scale` is exact, so fusing it changes nothing.
template <class T>
void scale_row(Path /*path*/, const T* row, std::size_t columns, RowScaling scaling, float* out) {
  const auto [scale, mean, squares, shrink] = scaling;
  if (columns < kWideLanes) {
    for (std::size_t at = 0; at < columns; ++at)
      out[at] = static_cast<float>((row[at] * scale - mean) * shrink);
    return;
  }
  NNCLUST_UNROLL_BY(4)
  for (std::size_t next = 0; next < columns; next += kWideLanes) {
    const std::size_t at = std::min(next, columns - kWideLanes);
    store(out + at, convert<HalfFloats>((load_doubles(row + at) * scale - mean) * shrink));
  }
}
