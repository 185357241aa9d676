#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wordkiln/eval/evaluation.h"
#include "wordkiln/formats/tree_file.h"
#include "wordkiln/model/model.h"
#include "wordkiln/text/corpus_reader.h"

namespace wordkiln {

// What a task on running text reads once, however many models are trained on it.
struct TextData {
  CountedCorpus text;
  std::optional<Model> initial;
  std::optional<TreeFile> tree_file;
  std::vector<std::string> valid;
  Validator validate;

  // `options`, with an open `dim` taken from the initial model.
  Options settle(Options options) const {
    if (initial && options.dim == kAuto) options.dim = initial->options.dim;
    return options;
  }
  Validator validator_for(const Options& options, Progress& progress) const {
    return options.valid == valid ? validate : make_validator(options, progress);
  }
};

// Reads the small files first, so that a mistake in one is found before the corpus is read. It sets
// `kept_words` and `share` of the settings itself.
std::shared_ptr<const TextData> read_text_data(const Options& options, CorpusSettings settings,
                                               Progress& progress);

// Whether the run needs a tree, and `options.tree` is the path of a file and not a kind of tree.
bool names_tree_file(const Options& options);

}  // namespace wordkiln
