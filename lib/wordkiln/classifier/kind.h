#pragma once

#include <memory>

#include "wordkiln/kind/kind.h"

namespace wordkiln {

// A text classifier on tf-idf features.
std::unique_ptr<Kind> make_classifier_kind();

// A linear regressor on the same features.
std::unique_ptr<Kind> make_regressor_kind();

}  // namespace wordkiln
