// Training, tuning and auditing.

#pragma once

#include <optional>
#include <vector>

#include "wordkiln/data/vocabulary.h"
#include "wordkiln/eval/suspect.h"
#include "wordkiln/options.h"
#include "wordkiln/records.h"
#include "wordkiln/tune/settings.h"
#include "wordkiln/wordkiln.h"

namespace wordkiln {

struct TrainingData {
  // Each that is left empty comes from the files that the options name: input, valid and init.
  Source input;
  std::vector<Source> valid;
  std::optional<TrainedModel> initial;
};

// If `options.output` is set, it is checked first, the model is saved there, and a run that is
// stopped leaves a checkpoint beside it. The options `threads` and `temp_dir`, where set, take the
// place of the context's. In a cluster every rank calls this, and rank 0 saves.
WORDKILN_EXPORT TrainedModel train(const TrainingData& data, const Options& options,
                                   const Context& context = {});

// Searches from `start` for the options that score best on the validation data, or else on a
// held-out part of the input. A stop ends the search with the best model so far. If `start.output`
// is set, the model is saved there and its config as OUTPUT.yaml.
WORDKILN_EXPORT TrainedModel tune(const TrainingData& data, const Options& start,
                                  const TuneSettings& settings, const Context& context = {});

// The `count` records whose labels are most likely wrong. `options` are those of the classifiers
// that judge them, none of which has seen the record that it judges. Nothing is saved.
WORDKILN_EXPORT Audit audit(const TrainingData& data, const Options& options, size_t count,
                            const Context& context = {});

// The vocabulary that word vectors with these options would have.
WORDKILN_EXPORT Vocabulary count_words(const TrainingData& data, const Options& options,
                                       const Context& context = {});

}  // namespace wordkiln
