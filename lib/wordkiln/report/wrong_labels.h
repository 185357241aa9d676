#pragma once

#include <optional>

#include "wordkiln/eval/test_set.h"

namespace wordkiln {

// A classifier makes few mistakes on its own training data, even where the labels are wrong. If
// `data` is that, this gives the breakdown "suspects" from an audit with the model's options.
// `data` is read again, so it must allow that.
std::optional<Breakdown> audit_training_data(const Model& model, const Source& data,
                                             const Context& context);

}  // namespace wordkiln
