#pragma once

#include "wordkiln/base/context.h"
#include "wordkiln/embedding/document_inference.h"
#include "wordkiln/embedding/given_model.h"
#include "wordkiln/text/corpus.h"

namespace wordkiln {

// As the public `train_given`. `text_counts` are those of the corpus, and may end early.
double train_given(const GivenModel& model, const Corpus& corpus,
                   std::span<const uint64_t> text_counts, const GivenRun& run,
                   const Context& context);

// It reads none of the tables.
InferenceSettings inference_settings(const GivenModel& model, const GivenRun& run);

}  // namespace wordkiln
