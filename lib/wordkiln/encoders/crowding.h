#pragma once

#include <array>
#include <cstdint>

#include "wordkiln/encoders/window_encoders.h"

namespace wordkiln {

// Real text is bursty: a ruled line, a table or an attachment can fill a block with one row, whose
// terms are then added at once and overshoot. Such a block is weighted down to what is safe.
class Crowding {
 public:
  // At most 1. Each entry of `inputs` gets the terms of `targets` targets.
  float weight(const IdGroups& inputs, size_t targets, const WindowEncoding& encoding);

 private:
  // Rows that share a slot count as one, which errs on the safe side.
  std::array<uint32_t, 2048> repeats_{};
};

}  // namespace wordkiln
