#pragma once

#include "wordkiln/losses/class_tree.h"
#include "wordkiln/tasks/text_data.h"

namespace wordkiln {

// Whether the run needs a tree, and `options.tree` is the path of a file and not a kind of tree.
bool names_tree_file(const Options& options);

// The tree over the corpus's words that `options.tree` asks for. The same data and seed give the
// same tree, on any number of threads.
ClassTree choose_tree(const TextData& data, const Options& options, Progress& progress);

}  // namespace wordkiln
