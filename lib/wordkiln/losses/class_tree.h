#pragma once

#include <cstdint>
#include <span>

#include "wordkiln/text/block.h"

namespace wordkiln {

// A tree as the hierarchical sigmoid sees it: for each class, the nodes on its path from the root
// (`ids`) and the bit that it takes at each (`values`). Bit 1 has probability sigmoid(z).
struct ClassTree {
  size_t nodes = 0;
  IdGroups paths;
};

// Frequent classes get short paths. Needs two classes or more.
ClassTree huffman_tree(std::span<const uint64_t> counts);
// The default tree of the hierarchical-sigmoid kernel.
ClassTree balanced_tree(size_t classes);

}  // namespace wordkiln
