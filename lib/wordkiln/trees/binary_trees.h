#pragma once

#include <cstdint>
#include <span>

#include "wordkiln/trees/tree.h"

namespace wordkiln {

// Frequent classes get short paths, and the busiest rows lie together. Needs two classes or more.
Tree huffman_tree(std::span<const uint64_t> counts);

// The Huffman tree that fastText rebuilds from a model's counts. Its files hold no tree, so the
// order of its rows, with the root last, and the way it breaks ties are part of their format.
Tree fasttext_tree(std::span<const uint64_t> counts);

// The default tree of the hierarchical-sigmoid kernel: a binary heap.
Tree balanced_tree(size_t classes);

// A tree over more classes than `known` has. Class c is class places[c] of `known`, or is new if
// that is UINT32_MAX. A new root parts the old tree from a Huffman tree of the new classes, so the
// old rows keep their order and come last.
Tree extend_tree(const Tree& known, std::span<const uint32_t> places,
                 std::span<const uint64_t> counts);

}  // namespace wordkiln
