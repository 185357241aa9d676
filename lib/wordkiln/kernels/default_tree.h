#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace wordkiln {

struct PathStep {
  uint64_t node;
  bool bit;
  bool operator==(const PathStep&) const = default;
};

// A class's path in the hierarchical sigmoid's default tree, a binary heap whose `classes - 1`
// inner nodes come first. Step 0 is next to the leaf, and the last step is at the root, node 0.
class DefaultPath {
 public:
  // Needs label < classes.
  constexpr DefaultPath(uint64_t label, uint64_t classes) : code_(label + classes) {}

  static constexpr size_t longest(uint64_t classes) { return std::bit_width(classes - 1); }

  constexpr size_t size() const { return std::bit_width(code_) - 1; }
  constexpr PathStep operator[](size_t step) const {
    return {(code_ >> (step + 1)) - 1, ((code_ >> step) & 1) != 0};
  }

 private:
  uint64_t code_;
};

}  // namespace wordkiln
