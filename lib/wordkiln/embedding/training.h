#pragma once

#include "wordkiln/embedding/learners.h"
#include "wordkiln/embedding/method.h"
#include "wordkiln/embedding/names.h"
#include "wordkiln/kind/tree_choice.h"

namespace wordkiln {

Options embedding_defaults(const char* name);

Trainer prepare_embedding(const RecordSource& input, const InitialModel& initial,
                          const Options& options, const Context& context);

void require_two_words(const Vocabulary& words, const Options& options);
// The settings but for the rows, paths and rates. It warns if subsampling keeps few words.
LearnerSettings plain_learning(const TextData& data, const EmbeddingMethod& method,
                               const Options& options, const Context& context);

// A short, silent and deterministic run of CBOW.
Pilot cbow_pilot(PilotSettings settings);

}  // namespace wordkiln
