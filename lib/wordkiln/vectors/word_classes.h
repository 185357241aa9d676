#pragma once

#include <cstdint>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {

// For each word, one of `count` classes, found as word2vec finds them: ten rounds of k-means by
// cosine, from classes that are dealt out in turn.
std::vector<uint32_t> word_classes(const WordVectors& vectors, size_t count,
                                   const Context& context);

}  // namespace wordkiln
