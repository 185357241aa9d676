#pragma once

#include "wordkiln/base/context.h"

namespace wordkiln {

// For work inside other work: it says nothing, but stops when the outer work is to.
class QuietProgress : public Progress {
 public:
  explicit QuietProgress(const Context& outer) : outer_(outer) {}
  bool stop_requested() const final { return outer_.stop_requested(); }

 protected:
  const Context& outer() const { return outer_; }

 private:
  const Context& outer_;
};

}  // namespace wordkiln
