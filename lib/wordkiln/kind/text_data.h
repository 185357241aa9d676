#pragma once

#include <memory>
#include <optional>

#include "wordkiln/formats/tree_file.h"
#include "wordkiln/kind/kind.h"
#include "wordkiln/text/corpus_reader.h"

namespace wordkiln {

// What a kind that learns from running text reads once, however many models are trained on it.
struct TextData {
  CountedCorpus text;
  InitialModel initial;
  std::optional<TreeFile> tree_file;

  // `options`, with an open `dim` taken from the initial model.
  Options resolve(Options options) const {
    if (initial && options.dim == kAuto) options.dim = initial->options.dim;
    return options;
  }
};

// The settings that the options decide, for a process that reads alone.
CorpusSettings corpus_settings(const Options& options);

// Reads the small files first, so that a mistake in one is found before the corpus is read. It sets
// `kept_words` and `share` of the settings itself.
std::shared_ptr<const TextData> read_text_data(const RecordSource& input,
                                               const InitialModel& initial, const Options& options,
                                               CorpusSettings settings, const Context& context);

// Whether the run needs a tree, and `options.tree` is the path of a file and not a kind of tree.
bool names_tree_file(const Options& options);

}  // namespace wordkiln
