#pragma once

#include <span>
#include <string>
#include <string_view>

#include "wordkiln/base/input_options.h"
#include "wordkiln/base/progress.h"
#include "wordkiln/data/vocabulary.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {

// A user's tree: lines of a class and its path from the root, such as "oak 0110".
class TreeFile {
 public:
  // Throws Error, with the line, unless the paths are the leaves of one full binary tree.
  TreeFile(const std::string& path, const InputOptions& options, Progress& progress);

  // The tree without the file's other classes. Each of `classes` must be in the file, except that
  // those in `optional` are added beside its root.
  Tree tree_for(const Vocabulary& classes, std::span<const std::string_view> optional = {}) const;

 private:
  std::string name_;
  Vocabulary names_;
  Tree tree_;
};

}  // namespace wordkiln
