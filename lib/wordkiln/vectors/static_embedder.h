#pragma once

#include "wordkiln/model/model.h"
#include "wordkiln/model/predictor.h"

namespace wordkiln {

// Pools a text as model2vec does: the mean of its tokens' rows, at unit length if the model says
// so. Empty unless the model, which must outlive it, is a static one with a tokenizer of its own.
Embedder static_embedder(const Model& model);

}  // namespace wordkiln
