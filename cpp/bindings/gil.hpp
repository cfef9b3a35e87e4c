// Leaving and re-entering the interpreter.
#pragma once

#include <pybind11/pybind11.h>

namespace nnclust::python {

template <class Work>
auto without_gil(Work work) {
  const pybind11::gil_scoped_release released;
  return work();
}

/// For calls back into Python. Python handles signals only when asked, so this asks.
template <class Work>
auto with_gil(Work work) {
  struct Held {
    PyGILState_STATE state = PyGILState_Ensure();
    ~Held() { PyGILState_Release(state); }
  };
  const Held held;
  if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
  return work();
}

}  // namespace nnclust::python
