#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/losses/class_tree.h"

// The Huffman tree that fastText rebuilds from a model's counts. Its files hold no tree, so the
// order of its nodes and the way it breaks ties are part of their format.
namespace wordkiln {

// The children of each node, for bit 0 and bit 1. With n classes, a child below n is that class,
// and n + i is node i. The last node is the root.
using Joins = std::vector<std::array<uint32_t, 2>>;
Joins fasttext_joins(std::span<const uint64_t> counts);
// The node above each class and each node but the root, numbered as children are.
std::vector<uint32_t> parents_of(const Joins& joins);

ClassTree fasttext_tree(std::span<const uint64_t> counts);

}  // namespace wordkiln
