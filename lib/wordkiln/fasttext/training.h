#pragma once

#include "wordkiln/kind/kind.h"

namespace wordkiln {

Trainer prepare_fasttext_classifier(const RecordSource& input, const InitialModel& initial,
                                    const Options& options, const Context& context);

// Trains a pruned fastText classifier further, with the rows and labels that it has. Of `options`,
// only those for reading, epochs and lr count.
Model retrain_fasttext_classifier(const Model& pruned, const RecordSource& input,
                                  const Options& options, const Context& context);

}  // namespace wordkiln
