// The definitions of all that nnclust.hpp declares. With the compiled library, include this too
// where an input is of a type that it lacks.
#pragma once

#include <nnclust/cluster/assign.hpp>
#include <nnclust/cluster/auto_cluster.hpp>
#include <nnclust/cluster/butina.hpp>
#include <nnclust/cluster/chameleon.hpp>
#include <nnclust/cluster/dbscan.hpp>
#include <nnclust/cluster/fixed_diameter.hpp>
#include <nnclust/cluster/jarvis_patrick.hpp>
#include <nnclust/cluster/leiden.hpp>
#include <nnclust/cluster/maxmin.hpp>
#include <nnclust/cluster/predict/by_diameter.hpp>
#include <nnclust/cluster/predict/by_links.hpp>
#include <nnclust/cluster/predict/by_radius.hpp>
#include <nnclust/cluster/snn_density.hpp>
#include <nnclust/cluster/snn_hierarchy.hpp>
#include <nnclust/cluster/summarize.hpp>
#include <nnclust/cluster/sweep.hpp>
#include <nnclust/graph/snn_graph.hpp>
#include <nnclust/layout/layout.hpp>
#include <nnclust/neighbors/knn.hpp>
#include <nnclust/neighbors/radius_neighbors.hpp>
#include <nnclust/neighbors/search_index.hpp>
