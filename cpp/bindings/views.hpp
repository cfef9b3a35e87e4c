// Every array that comes from Python is checked here, as it becomes a view. Users can edit and
// unpickle arrays, so nothing is taken on trust. The library checks the values within a view.
#pragma once

#include <pybind11/numpy.h>

#include <algorithm>
#include <nnclust/core/matrix.hpp>
#include <nnclust/neighbors/lists.hpp>
#include <optional>

namespace nnclust::python {

namespace py = pybind11;

/// Unaligned arrays, which Dask and pickles can deliver, are copied.
template <class T>
using Array = py::array_t<T, int{py::array::c_style} | py::detail::npy_api::NPY_ARRAY_ALIGNED_>;
template <class T>
using OptionalArray = std::optional<Array<T>>;

inline constexpr std::size_t kAnySize = SIZE_MAX;

/// `sizes` has an entry for each axis.
inline void require_shape(const char* name, const py::array& array,
                          std::initializer_list<std::size_t> sizes) {
  const auto fits = [](std::size_t wanted, py::ssize_t size) {
    return wanted == kAnySize || wanted == static_cast<std::size_t>(size);
  };
  if (!std::equal(sizes.begin(), sizes.end(), array.shape(), array.shape() + array.ndim(), fits)) {
    std::string wanted;
    for (const std::size_t size : sizes)
      wanted.append(wanted.empty() ? "" : " x ")
          .append(size == kAnySize ? "n" : std::to_string(size));
    detail::reject(name, " must have shape ", wanted, ", not ",
                   std::string(py::str(array.attr("shape"))));
  }
  if (array.size() > 0 && reinterpret_cast<std::uintptr_t>(array.data()) % array.itemsize() != 0)
    detail::reject(name, " must be aligned in memory");
}

template <class T>
struct VectorView {
  const T* values;
  std::size_t size;

  const T* begin() const { return values; }
  const T* end() const { return values + size; }
};

template <class T>
VectorView<T> vector_view(const char* name, const Array<T>& array, std::size_t size = kAnySize) {
  require_shape(name, array, {size});
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class T, int kFlags>
MatrixView<T> matrix_view(const char* name, const py::array_t<T, kFlags>& array,
                          std::size_t rows = kAnySize, std::size_t columns = kAnySize) {
  require_shape(name, array, {rows, columns});
  constexpr auto kBytes = static_cast<py::ssize_t>(sizeof(T));
  const py::ssize_t row_step = array.shape(0) > 1 ? array.strides(0) : 0;
  const py::ssize_t column_step = array.shape(1) > 1 ? array.strides(1) : kBytes;
  if (array.size() > 0 && (row_step < 0 || row_step % kBytes != 0 || column_step != kBytes))
    detail::reject(name, " must have adjacent columns");
  return {array.data(), static_cast<std::size_t>(array.shape(0)),
          static_cast<std::size_t>(array.shape(1)), static_cast<std::size_t>(row_step / kBytes)};
}

/// For an array whose entries index something else, of `count` elements.
inline void require_indices(const char* name, const Array<Index>& array, std::size_t count,
                            Index least = 0) {
  const auto fits = [&](Index i) { return i >= least && i < static_cast<std::int64_t>(count); };
  if (!std::all_of(array.data(), array.data() + array.size(), fits))
    detail::reject(name, " must be from ", least, " to ", static_cast<std::int64_t>(count) - 1);
}

/// The number of rows in a compressed sparse matrix.
template <class Integer, class Value>
std::size_t sparse_rows(const Array<std::int64_t>& starts, const Array<Integer>& indices,
                        const Array<Value>& values) {
  const VectorView<std::int64_t> offsets = vector_view("indptr", starts);
  const std::size_t stored =
      std::min(vector_view("indices", indices).size, vector_view("data", values).size);
  if (offsets.size == 0 || *offsets.begin() != 0 ||
      !std::is_sorted(offsets.begin(), offsets.end()) ||
      static_cast<std::size_t>(offsets.end()[-1]) > stored) {
    detail::reject("the sparse matrix is damaged: indptr must ascend from 0 to at most ", stored);
  }
  return offsets.size - 1;
}

inline detail::Lists lists_view(const Array<Index>& indices,
                                const OptionalArray<double>& distances = {}) {
  const MatrixView<Index> view = matrix_view("indices", indices);
  detail::Lists lists;
  lists.set_lists(view.rows, view.columns, detail::borrow(view.values));
  if (distances)
    lists.distances =
        detail::borrow(matrix_view("distances", *distances, lists.size, lists.k).values);
  return lists;
}

}  // namespace nnclust::python
