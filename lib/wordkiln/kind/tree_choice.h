#pragma once

#include <cstdint>
#include <functional>

#include "wordkiln/kind/text_data.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {

// Trains word vectors briefly on this process's part of a corpus, to learn a tree from.
using Pilot = std::function<Tensor(const CountedCorpus&, const Context&)>;
struct PilotSettings {
  size_t window;
  double subsample;
  uint64_t seed;
};

// The tree over the corpus's words that `options.tree` asks for. The same data and seed give the
// same tree, on any number of threads.
Tree choose_tree(const TextData& data, const Options& options, const Pilot& pilot,
                 const Context& context);

}  // namespace wordkiln
