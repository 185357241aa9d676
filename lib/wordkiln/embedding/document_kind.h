#pragma once

#include <memory>

#include "wordkiln/kind/kind.h"

namespace wordkiln {

// Le and Mikolov's paragraph vectors.
std::unique_ptr<Kind> make_doc2vec_kind();

}  // namespace wordkiln
