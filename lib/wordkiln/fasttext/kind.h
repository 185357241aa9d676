#pragma once

#include <memory>

#include "wordkiln/base/error.h"
#include "wordkiln/kind/kind.h"

namespace wordkiln {

// A classifier under `compatible: fasttext`: fastText's features, model and meaning of `lr`. It
// takes the options of `classifier`.
std::unique_ptr<Kind> make_fasttext_kind(Kind::Traits classifier);

// For an option, set at `origin`, that fastText's format has no place for.
UsageError beyond_fasttext(const std::string& origin, std::string_view cure);

}  // namespace wordkiln
