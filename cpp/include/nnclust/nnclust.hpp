// Clustering by shared nearest neighbours. Everything outside nnclust::detail is public.
#pragma once

#include <nnclust/cluster/api/communities.hpp>
#include <nnclust/cluster/api/new_rows.hpp>
#include <nnclust/core/simd/paths.hpp>
#include <nnclust/layout/api.hpp>
#include <nnclust/spaces/function.hpp>

// The CMake target nnclust::compiled sets this.
#if !defined(NNCLUST_COMPILED)
#include <nnclust/definitions.hpp>
#endif
