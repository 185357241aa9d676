#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <string>

#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {

// Runs `test` on each instruction set that this machine has.
inline void for_each_isa(const std::function<void()>& test) {
  struct Restore {
    ~Restore() { select_isa(name); }
    std::string name;
  } restore{current_isa()};
  for (const std::string& isa : supported_isas()) {
    CAPTURE(isa);
    select_isa(isa);
    test();
  }
}

}  // namespace wordkiln
