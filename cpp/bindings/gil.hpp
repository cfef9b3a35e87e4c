// Leaving and re-entering the interpreter.
#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <exception>
#include <thread>

namespace nnclust::python {

/// Once the interpreter is exiting, Python before 3.14 ends a daemon thread that asks for the GIL
/// by unwinding its stack, which C++ answers with an abort. This lets the thread sleep until the
/// process ends, as later Pythons do.
class ExitTrap {
 public:
  template <class Work>
  static auto around(Work work) {
    if (Py_IsInitialized() == 0) sleep_for_good();
    ExitTrap trap;
    try {
      auto result = work();
      trap.is_set_ = false;
      return result;
    } catch (const std::exception&) {
      trap.is_set_ = false;
      throw;
    }
  }

  ~ExitTrap() {
    if (is_set_) sleep_for_good();
  }

 private:
  [[noreturn]] static void sleep_for_good() {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }

  bool is_set_ = true;
};

template <class Work>
auto without_gil(Work work) {
  struct Released {
    PyThreadState* state = PyEval_SaveThread();
    ~Released() {  // NOLINT(bugprone-exception-escape)
      ExitTrap::around([&] {
        PyEval_RestoreThread(state);
        return true;
      });
    }
  };
  const Released released;
  return work();
}

/// For calls back into Python. Python handles signals only when asked, so this asks.
template <class Work>
auto with_gil(Work work) {
  struct Held {
    PyGILState_STATE state = ExitTrap::around(PyGILState_Ensure);
    ~Held() { PyGILState_Release(state); }
  };
  const Held held;
  return ExitTrap::around([&] {
    if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
    return work();
  });
}

/// `function(arguments...)`, holding no reference of its own that an unwinding would release.
template <class... Objects>
pybind11::object call(pybind11::handle function, const Objects&... arguments) {
  PyObject* result = ExitTrap::around(
      [&] { return PyObject_CallFunctionObjArgs(function.ptr(), arguments.ptr()..., nullptr); });
  if (result == nullptr) throw pybind11::error_already_set();
  return pybind11::reinterpret_steal<pybind11::object>(result);
}

}  // namespace nnclust::python
