#pragma once

#include <cstdint>

namespace wordkiln {

// Four lanes, which every CPU has without dispatch. For loops whose rounding must not depend on
// the instruction set.
using Float4 = float __attribute__((vector_size(16), may_alias));
using Int4 = int32_t __attribute__((vector_size(16)));

}  // namespace wordkiln
