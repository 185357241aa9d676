#pragma once

#include "wordkiln/kind/kind.h"

namespace wordkiln {

Trainer prepare_documents(const RecordSource& input, const InitialModel& initial,
                          const Options& options, const Context& context);

// The paths that a doc2vec model has under hsigmoid, and otherwise none.
IdGroups document_paths(const Model& model);

}  // namespace wordkiln
