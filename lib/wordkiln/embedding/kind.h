#pragma once

#include <memory>

#include "wordkiln/kind/kind.h"

namespace wordkiln {

// Word vectors.
std::unique_ptr<Kind> make_skipgram_kind();
std::unique_ptr<Kind> make_cbow_kind();

}  // namespace wordkiln
