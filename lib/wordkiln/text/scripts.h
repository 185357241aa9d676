#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace wordkiln {

inline bool is_written_without_spaces(int32_t code) {
  constexpr std::pair<int32_t, int32_t> kRanges[] = {
      {0x0E00, 0x0EFF},   // Thai, Lao
      {0x1000, 0x109F},   // Myanmar
      {0x1780, 0x17FF},   // Khmer
      {0x2E80, 0x309F},   // radicals, ideographic marks, Hiragana
      {0x3400, 0x9FFF},   // Han
      {0xF900, 0xFAFF},   // Han
      {0x20000, 0x3FFFF}  // Han
  };
  return std::any_of(std::begin(kRanges), std::end(kRanges),
                     [code](auto range) { return code >= range.first && code <= range.second; });
}

}  // namespace wordkiln
