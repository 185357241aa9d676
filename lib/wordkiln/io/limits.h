#pragma once

#include <cstddef>

namespace wordkiln {

// Input past these limits is refused. docs/limits.md lists them for users.
inline constexpr size_t kMebibyte = size_t{1} << 20;
inline constexpr size_t kLongestToken = kMebibyte;
inline constexpr size_t kLongestRecord = 128 * kMebibyte;  // a corpus's text lines have no limit
inline constexpr size_t kMostColumns = 100'000;
inline constexpr size_t kDeepestJson = 256;
inline constexpr size_t kMostGatheredKeys =
    64;  // of a list's objects; no field can name the others

}  // namespace wordkiln
