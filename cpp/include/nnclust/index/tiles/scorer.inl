// What a `TileScorer` reports of the bounds in its tiles.

/// Lower bounds for the database rows from `first` against the queries from `top`.
template <class Code>
NNCLUST_INLINE void score_tile(const Code& code, const DatabaseRows& database, std::size_t first,
                               const CodedRows& query, std::size_t top, std::size_t words,
                               Floats (&lower)[Code::kTileRows][kTileVectors]) {
  typename Code::Sums sums[Code::kTileRows][kTileVectors];
  NNCLUST_UNROLL
  for (auto& row : sums) row[0] = row[1] = splat<typename Code::Sums>(code.first_sum);
  sum_tile(code, database.panels.data(), first, &query.words[top * query.stride], query.stride,
           words, sums);
  NNCLUST_UNROLL
  for (std::size_t r = 0; r < Code::kTileRows; ++r) {
    NNCLUST_UNROLL
    for (std::size_t v = 0; v < kTileVectors; ++v) {
      const std::size_t at = first + v * kLanes;
      lower[r][v] =
          code.score(sums[r][v], load<Floats>(&database.steps[at]), query.steps[top + r]) +
          (load<Floats>(&database.bases[at]) + query.bases[top + r]);
    }
  }
}

/// Of a vector of database rows from `at`, and one query.
template <class Code>
NNCLUST_INLINE Floats upper_bounds(const Code& code, Floats lower, const DatabaseRows& database,
                                   std::size_t at, const CodedRows& query, std::size_t row) {
  const Floats upper =
      (lower + load<Floats>(&database.spans[at]) + query.spans[row] +
       load<Floats>(&database.steps[at]) * (code.widening.cross * query.steps[row])) *
      code.widening.growth;
  return if_less(Floats{}, upper, upper, splat<Floats>(kNoLimit));  // a row that is not coded
}

/// Reports the pairs within a limit, and returns the end of the report.
template <class Code>
TileHit* score_tiles_as(const Code& code, const DatabaseRows& database, const CodedRows& query,
                        std::size_t words, HitReport report) {
  TileHit* hits = report.hits;
  for (std::size_t top = 0; top < query.count; top += Code::kTileRows) {
    for (std::size_t first = 0; first < database.count; first += kTileColumns) {
      Floats lower[Code::kTileRows][kTileVectors];
      score_tile(code, database, first, query, top, words, lower);
      float bounds[Code::kTileRows][kTileColumns];
      std::uint32_t masks[Code::kTileRows];
      NNCLUST_UNROLL
      for (std::size_t r = 0; r < Code::kTileRows; ++r) {
        std::uint32_t mask = 0;
        NNCLUST_UNROLL
        for (std::size_t v = 0; v < kTileVectors; ++v) {
          const Floats limit = max(load<Floats>(&report.database_limits[first + v * kLanes]),
                                   splat<Floats>(report.query_limits[top + r]));
          mask |= not_above(lower[r][v], limit) << (v * kLanes);
          store(&bounds[r][v * kLanes], lower[r][v]);
        }
        masks[r] = mask;
      }
      for_each_hit(masks, query.count - top, database.count - first,
                   [&](std::size_t r, std::size_t column) {
                     *hits++ = {static_cast<std::uint32_t>(first + column),
                                static_cast<std::uint32_t>(top + r), bounds[r][column]};
                   });
    }
  }
  return hits;
}

/// A value with at least `count` of the bounds at or below it, and not many more, by bisection.
/// Infinity pads the bounds to whole vectors.
NNCLUST_INLINE float limit_among(const float* uppers, std::size_t size, std::size_t count) {
  constexpr int kMostSteps = 12;
  auto least = splat<Floats>(kNoLimit);
  for (std::size_t at = 0; at < size; at += kLanes) least = min(least, load<Floats>(uppers + at));
  // The lanes' minima are at the near end of the bounds, which gives their scale.
  float guess = sum_of_lanes(least) / kLanes * 1.25F;
  float low = 0, high = kNoLimit;
  for (int step = 0; step < kMostSteps; ++step) {
    Floats beyond{};
    for (std::size_t at = 0; at < size; at += kLanes)
      beyond = beyond +
               if_less(load<Floats>(uppers + at), splat<Floats>(guess), Floats{}, splat<Floats>(1));
    const std::size_t within = size - static_cast<std::size_t>(sum_of_lanes(beyond));
    if (within >= count && within <= count + count / 2) return guess;
    (within < count ? low : high) = guess;
    guess = std::min((low + high) / 2, 2 * guess);
  }
  return high;
}

template <class Code>
void score_tiles_as(const Code& code, const DatabaseRows& database, const CodedRows& query,
                    std::size_t words, LimitReport report) {
  const std::size_t stride = round_up(database.count, kTileColumns);
  for (std::size_t top = 0; top < query.count; top += Code::kTileRows) {
    for (std::size_t first = 0; first < database.count; first += kTileColumns) {
      Floats lower[Code::kTileRows][kTileVectors];
      score_tile(code, database, first, query, top, words, lower);
      NNCLUST_UNROLL
      for (std::size_t r = 0; r < Code::kTileRows; ++r) {
        NNCLUST_UNROLL
        for (std::size_t v = 0; v < kTileVectors; ++v) {
          const std::size_t at = first + v * kLanes;
          const Floats upper = upper_bounds(code, lower[r][v], database, at, query, top + r);
          store(report.uppers + r * stride + at, upper);
        }
      }
    }
    for (std::size_t r = 0; r < std::min(Code::kTileRows, query.count - top); ++r) {
      float* uppers = report.uppers + r * stride;
      std::fill(uppers + database.count, uppers + stride, kNoLimit);
      report.limits[top + r] =
          std::min(report.limits[top + r], limit_among(uppers, stride, report.count));
    }
  }
}

/// Finds each query's least bound. Its low bits carry the database row's number.
template <class Code>
void score_tiles_as(const Code& code, const DatabaseRows& database, const CodedRows& query,
                    std::size_t words, Index* nearest) {
  const std::int32_t number_mask = (1 << bit_width(round_up(database.count, kTileColumns))) - 1;
  Ints lanes{};
  for (std::size_t lane = 0; lane < kLanes; ++lane) lanes[lane] = static_cast<std::int32_t>(lane);
  const auto count = splat<Ints>(static_cast<std::int32_t>(database.count));
  for (std::size_t top = 0; top < query.count; top += Code::kTileRows) {
    Ints least[Code::kTileRows];
    for (Ints& keys : least) keys = splat<Ints>(INT32_MAX & ~number_mask);
    for (std::size_t first = 0; first < database.count; first += kTileColumns) {
      Floats lower[Code::kTileRows][kTileVectors];
      score_tile(code, database, first, query, top, words, lower);
      NNCLUST_UNROLL
      for (std::size_t r = 0; r < Code::kTileRows; ++r) {
        NNCLUST_UNROLL
        for (std::size_t v = 0; v < kTileVectors; ++v) {
          const Ints numbers = lanes + static_cast<std::int32_t>(first + v * kLanes);
          const Floats upper =
              upper_bounds(code, lower[r][v], database, first + v * kLanes, query, top + r);
          const Ints keys = (reinterpret<Ints>(upper) & ~number_mask) | numbers;
          least[r] = if_less(numbers, count, min(least[r], keys), least[r]);
        }
      }
    }
    for (std::size_t r = 0; r < std::min(Code::kTileRows, query.count - top); ++r) {
      std::int32_t key = INT32_MAX;
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        key = std::min<std::int32_t>(key, least[r][lane]);
      *nearest++ = key & number_mask;
    }
  }
}

template <class Code>
void score_tiles_as(const Code& code, const DatabaseRows& database, const CodedRows& query,
                    std::size_t words, FarthestReport report) {
  for (std::size_t first = 0; first < database.count; first += kTileColumns) {
    for (std::size_t top = 0; top < query.count; top += Code::kTileRows) {
      Floats lower[Code::kTileRows][kTileVectors];
      score_tile(code, database, first, query, top, words, lower);
      NNCLUST_UNROLL
      for (std::size_t v = 0; v < kTileVectors; ++v) {
        const std::size_t at = first + v * kLanes;
        auto lowers = load<Floats>(report.lowers + at), uppers = load<Floats>(report.uppers + at);
        NNCLUST_UNROLL
        for (std::size_t r = 0; r < Code::kTileRows; ++r) {
          if (top + r >= query.count) continue;
          lowers = max(lower[r][v], lowers);
          uppers = max(upper_bounds(code, lower[r][v], database, at, query, top + r), uppers);
        }
        store(report.lowers + at, lowers);
        store(report.uppers + at, uppers);
      }
    }
  }
}

/// Sums each query's lower bounds, and keeps its largest upper bound.
template <class Code>
void score_tiles_as(const Code& code, const DatabaseRows& database, const CodedRows& query,
                    std::size_t words, TotalReport report) {
  RowTotal* totals = report.totals;
  const bool takes_roots = totals->takes_roots;
  for (std::size_t top = 0; top < query.count; top += Code::kTileRows) {
    Floats sums[Code::kTileRows] = {};
    Floats most[Code::kTileRows] = {};
    for (std::size_t first = 0; first < database.count; first += kTileColumns) {
      Floats lower[Code::kTileRows][kTileVectors];
      score_tile(code, database, first, query, top, words, lower);
      for (std::size_t r = 0; r < Code::kTileRows; ++r) {
        for (std::size_t v = 0; v < kTileVectors; ++v) {
          const auto weights = load<Floats>(&report.weights[first + v * kLanes]);
          const Floats least = max(lower[r][v], Floats{});
          sums[r] = sums[r] + weights * (takes_roots ? code.norm.root(least) : least);
          const Floats upper =
              upper_bounds(code, lower[r][v], database, first + v * kLanes, query, top + r);
          most[r] = max(most[r], if_less(Floats{}, weights, upper, Floats{}));
        }
      }
    }
    for (std::size_t r = 0; r < std::min(Code::kTileRows, query.count - top); ++r, ++totals) {
      const Floats largest = takes_roots ? code.norm.root(most[r]) : most[r];
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        totals->least_sum += sums[r][lane];
        totals->most = std::max<float>(totals->most, largest[lane]);
      }
    }
  }
}

template <class Report>
auto score_tiles(Path /*path*/, const TileCoding& coding, const DatabaseRows& database,
                 const CodedRows& query, std::size_t words, Report report) {
  return with_code(coding, [&](const auto& code) {
    return score_tiles_as(code, database, query, words, report);
  });
}
