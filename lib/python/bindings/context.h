#pragma once

#include "gil.h"
#include "wordkiln/records.h"

namespace wordkiln::python {

// Python's `Context`. It passes the library's reports on to a listener, and runs Python's signal
// handlers, so that Ctrl-C ends the work.
class Caller final : private Progress {
 public:
  Caller(nb::object listener, size_t threads) : listener_(std::move(listener)), threads_(threads) {}

  // Calls work(context) without the GIL.
  template <class Work>
  auto run(const Work& work) {
    const WithoutGil released;
    return work(Context{.progress = this, .threads = threads_});
  }

 private:
  void update(const Status& status) override;
  void note(std::string_view message) override;
  void warn(std::string_view message) override;
  bool stop_requested() const override;

  nb::object listener_;
  size_t threads_;
};

// Throws what a signal's handler raises. It needs the GIL.
inline void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace wordkiln::python
