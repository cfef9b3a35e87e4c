// The library for the common types of input. The CMake target nnclust::compiled builds it.
//
// It is one file because each would compile the kernels again.
#include <nnclust/definitions.hpp>
#include <nnclust/nnclust.hpp>

namespace nnclust {

using Count = std::optional<Index>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define NNCLUST_INSTANTIATE(...) template decltype(__VA_ARGS__) __VA_ARGS__

// What takes data, or lists in its place.
#define NNCLUST_FOR_LISTS(Input)                                                                   \
  template Neighbors knn(const Input&, Count, const SearchOptions&);                               \
  NNCLUST_INSTANTIATE(neighbor_graph<Input>);                                                      \
  NNCLUST_INSTANTIATE(snn_graph<Input>);                                                           \
  NNCLUST_INSTANTIATE(layout<Input>);                                                              \
  NNCLUST_INSTANTIATE(auto_cluster<Input>);                                                        \
  NNCLUST_INSTANTIATE(auto_cluster_tree<Input>);                                                   \
  NNCLUST_INSTANTIATE(auto_levels<Input>);                                                         \
  NNCLUST_INSTANTIATE(leiden<Input>);                                                              \
  NNCLUST_INSTANTIATE(leiden_at_each<Input>);                                                      \
  NNCLUST_INSTANTIATE(leiden_with_support<Input>);                                                 \
  NNCLUST_INSTANTIATE(membership<Input>);                                                          \
  NNCLUST_INSTANTIATE(jarvis_patrick<Input>);                                                      \
  NNCLUST_INSTANTIATE(jarvis_patrick_with_thresholds<Input>);                                      \
  NNCLUST_INSTANTIATE(snn_density<Input>);                                                         \
  NNCLUST_INSTANTIATE(snn_density_with_thresholds<Input>);                                         \
  NNCLUST_INSTANTIATE(snn_hierarchy<Input>);                                                       \
  NNCLUST_INSTANTIATE(sweep<Input>);                                                               \
  NNCLUST_INSTANTIATE(chameleon<Input>);                                                           \
  template JarvisPatrickPredictor::JarvisPatrickPredictor(const Input&, Labels, Count, Threshold,  \
                                                          const JarvisPatrickOptions&);            \
  template SnnDensityPredictor::SnnDensityPredictor(const Input&, Labels, Count, Threshold, Count, \
                                                    const SnnDensityOptions&);                     \
  template Labels detail::Predictor<detail::LinkPredictor>::predict(const Input&,                  \
                                                                    const RunOptions&) const;      \
  NNCLUST_INSTANTIATE(assign<SearchIndex, Input>);                                                 \
  NNCLUST_INSTANTIATE(assign_with_confidence<SearchIndex, Input>);                                 \
  NNCLUST_INSTANTIATE(assign<Input, Input>);                                                       \
  NNCLUST_INSTANTIATE(assign_with_confidence<Input, Input>)

// What needs the data. Queries are of the data's type.
#define NNCLUST_FOR_DATA(Input)                                                                 \
  NNCLUST_FOR_LISTS(Input);                                                                     \
  NNCLUST_INSTANTIATE(butina<Input>);                                                           \
  NNCLUST_INSTANTIATE(butina_with_centroids<Input>);                                            \
  NNCLUST_INSTANTIATE(dbscan<Input>);                                                           \
  NNCLUST_INSTANTIATE(dbscan_with_cores<Input>);                                                \
  NNCLUST_INSTANTIATE(fixed_diameter<Input>);                                                   \
  NNCLUST_INSTANTIATE(maxmin<Input>);                                                           \
  NNCLUST_INSTANTIATE(summarize<Input>);                                                        \
  template Graph<double> radius_neighbors(const Input&, double, const SearchOptions&);          \
  template Graph<double> radius_neighbors(const Input&, double, const Input&,                   \
                                          const SearchOptions&);                                \
  template Neighbors knn(const Input&, Count, const Input&, const SearchOptions&);              \
  template SearchIndex::SearchIndex(const Input&, const SearchOptions&);                        \
  template Neighbors SearchIndex::knn(const Input&, Count, double, const RunOptions&) const;    \
  template Graph<double> SearchIndex::radius_neighbors(const Input&, double, const RunOptions&) \
      const;                                                                                    \
  template ButinaPredictor::ButinaPredictor(const Input&, const ButinaClusters&, double,        \
                                            const SearchOptions&);                              \
  template DbscanPredictor::DbscanPredictor(const Input&, const DbscanClusters&, double,        \
                                            const SearchOptions&);                              \
  template FixedDiameterPredictor::FixedDiameterPredictor(const Input&, Labels, double,         \
                                                          const DistanceOptions&);              \
  template Labels detail::Predictor<detail::AnchorPredictor>::predict(const Input&,             \
                                                                      const RunOptions&) const; \
  template Labels detail::Predictor<detail::DiameterPredictor>::predict(const Input&,           \
                                                                        const RunOptions&) const

#define NNCLUST_FOR_REALS(Real)                                                \
  NNCLUST_FOR_DATA(MatrixView<Real>);                                          \
  NNCLUST_FOR_DATA(SparseView<Real>);                                          \
  NNCLUST_FOR_DATA(CondensedView<Real>);                                       \
  template Labels leiden_graph(GraphView<Real>, double, const RunOptions&);    \
  template Labels leiden_graph(const Graph<Real>&, double, const RunOptions&); \
  NNCLUST_INSTANTIATE(neighbors_from_sparse<Real>);                            \
  NNCLUST_INSTANTIATE(neighbors_from_arrays<std::int32_t, Real>);              \
  NNCLUST_INSTANTIATE(neighbors_from_arrays<std::int64_t, Real>);              \
  NNCLUST_INSTANTIATE(query_neighbors_from_arrays<std::int32_t, Real>);        \
  NNCLUST_INSTANTIATE(query_neighbors_from_arrays<std::int64_t, Real>)
// NOLINTEND(bugprone-macro-parentheses)

NNCLUST_FOR_REALS(float);
NNCLUST_FOR_REALS(double);
NNCLUST_FOR_DATA(MatrixView<Float16>);
NNCLUST_FOR_DATA(MatrixView<std::int8_t>);
NNCLUST_FOR_DATA(PackedBits);
NNCLUST_FOR_DATA(Space);
NNCLUST_FOR_LISTS(Neighbors);
NNCLUST_FOR_LISTS(NeighborGraph);

}  // namespace nnclust
