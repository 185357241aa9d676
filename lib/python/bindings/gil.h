// Releasing and taking the GIL.

#pragma once

#include "bindings.h"

#include <cxxabi.h>
#include <unistd.h>

#include <memory>

namespace wordkiln::python {

// Before 3.14, Python ends a daemon thread that asks for the GIL during shutdown by unwinding its
// stack, which aborts the process at the first destructor. Such a thread waits here instead.
template <class Take>
auto take_gil(const Take& take) {
  try {
    return take();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil() {
    take_gil([&] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

class WithGil {
 public:
  WithGil() = default;
  WithGil(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = take_gil(PyGILState_Ensure);
};

template <class Work>
auto without_gil(const Work& work) {
  const WithoutGil released;
  return work();
}

// A reference that any thread may copy and drop.
using SharedObject = std::shared_ptr<PyObject>;

inline SharedObject share(nb::object object) {
  return {object.release().ptr(), [](PyObject* last) {
            const WithGil gil;
            Py_DECREF(last);
          }};
}

}  // namespace wordkiln::python
