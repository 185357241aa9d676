#pragma once

#include "wordkiln/losses/class_tree.h"
#include "wordkiln/tasks/text_data.h"

namespace wordkiln {

// Trains the word vectors from which a tree is learnt.
using PilotTrainer = Model (*)(const TextData&, const Options&, Progress&);

// The tree over the corpus's words that `options.tree` asks for. The same data and seed give the
// same tree, on any number of threads.
ClassTree choose_tree(const TextData& data, const Options& options, PilotTrainer train_pilot,
                      Progress& progress);

}  // namespace wordkiln
