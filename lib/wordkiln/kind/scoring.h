#pragma once

#include <algorithm>
#include <span>

#include "wordkiln/kind/kind.h"

namespace wordkiln {

// Whether a text's vector comes from those of its words, so that `Pooling` has a say.
inline bool pools_words(const Kind& kind) { return kind.traits().reading == Reading::corpus; }

// Whether any model that has vectors can take it.
inline bool is_word_task(std::string_view name) {
  return std::ranges::count(word_tasks(), name, &EvalTask::name) > 0;
}

// The model must outlive the result.
Embedder embedder_of(const Kind& kind, const Model& model, Pooling pooling);

// For scoring one model of this kind, once.
TestSettings test_settings(const Kind& kind, const EvalOptions& options);
// For scoring the models of a run with these options.
TestSettings validation_settings(const Kind& kind, const Options& options);

// Reads and checks the sources now. Empty if there are none.
Validator make_validator(const Kind& kind, const Options& options, std::span<const Source> sources,
                         const Context& context);

}  // namespace wordkiln
