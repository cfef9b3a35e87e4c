// The map, as callers see it.
#pragma once

#include <nnclust/neighbors/api.hpp>
#include <vector>

namespace nnclust {

struct Point {
  float x = 0;
  float y = 0;
};

/// A point for each row, so that neighbours lie close together and clusters apart. Copies share a
/// point. It takes data or lists.
template <class Input>
std::vector<Point> layout(const Input& input, const SearchOptions& common = {});

}  // namespace nnclust
