// Each lane is a vertex, so every instruction set adds the same terms in the same order.

struct Forces {
  Floats x{}, y{};

  NNCLUST_INLINE void add(Floats strength, Floats dx, Floats dy) {
    x = x + rounded(strength * dx);
    y = y + rounded(strength * dy);
  }
};

NNCLUST_INLINE Floats squared_length(Floats x, Floats y) { return rounded(x * x) + rounded(y * y); }

NNCLUST_INLINE Forces pulls(const BlockStep& step, const StepRules& rules, std::size_t lane,
                            Floats x, Floats y) {
  Forces sum;
  for (std::size_t edge = lane; edge < kPullers * kBlockVertices; edge += kBlockVertices) {
    const auto end = load<Ints>(step.pullers + edge);
    const Floats dx = rounded(convert<Floats>(end >> 16) * rules.unit) - x;
    const Floats dy = rounded(convert<Floats>((end & 0xFFFF) - 0x8000) * rules.unit) - y;
    sum.add(load<Floats>(&step.block->weights[edge]) / (squared_length(dx, dy) + 1.0F), dx, dy);
  }
  return sum;
}

NNCLUST_INLINE Forces pushes(const BlockStep& step, std::size_t lane, Floats x, Floats y) {
  Forces sum;
  for (std::size_t other = lane; other < lane + kPushers; ++other) {
    const Floats dx = x - load<Floats>(step.pusher_xs + other);
    const Floats dy = y - load<Floats>(step.pusher_ys + other);
    const Floats squared = squared_length(dx, dy);
    sum.add(splat<Floats>(1) / ((squared + kSoftness) * (squared + 1.0F)), dx, dy);
  }
  return sum;
}

inline void move_block(Path /*path*/, const BlockStep& step, const StepRules& rules) {
  Block& block = *step.block;
  for (std::size_t lane = 0; lane < kBlockVertices; lane += kLanes) {
    auto x = load<Floats>(&block.x[lane]);
    auto y = load<Floats>(&block.y[lane]);
    Forces sum = pulls(step, rules, lane, x, y);
    Forces push = pushes(step, lane, x, y);
    push.add(splat<Floats>(kAnchor), load<Floats>(&block.start_x[lane]) - x,
             load<Floats>(&block.start_y[lane]) - y);
    sum.add(load<Floats>(&block.charge[lane]), push.x, push.y);

    // Adam (Kingma and Ba 2015), with one scale for both axes.
    const Floats square =
        rounded(load<Floats>(&block.square[lane]) * kMemory) + squared_length(sum.x, sum.y);
    sum.add(splat<Floats>(kMomentum), load<Floats>(&block.momentum_x[lane]),
            load<Floats>(&block.momentum_y[lane]));
    const Floats stride = splat<Floats>(rules.rate) / square_root(square + 1e-20F);
    const auto limit = splat<Floats>(kMostUnits * rules.unit);
    x = min(max(x + rounded(stride * sum.x), Floats{} - limit), limit);
    y = min(max(y + rounded(stride * sum.y), Floats{} - limit), limit);
    store(&block.momentum_x[lane], sum.x);
    store(&block.momentum_y[lane], sum.y);
    store(&block.square[lane], square);
    store(&block.x[lane], x);
    store(&block.y[lane], y);
    const auto in_units = splat<Floats>(1 / rules.unit);
    store(step.packed + lane,
          convert<Ints>(x * in_units) * 0x10000 + convert<Ints>(y * in_units) + 0x8000);
  }
}
