#pragma once

#include <cstddef>

#include "wordkiln/base/progress.h"
#include "wordkiln/data/vocabulary.h"

namespace wordkiln {

// Warns if the labels of `records` records, with their counts, look as if they were read in the
// wrong way, and names the option that would read them rightly.
void warn_of_malformed_labels(const Vocabulary& labels, size_t records, Progress& progress);

// Warns if training on records with the labels `now` would make a classifier forget much of what
// it learned from records with the labels `before`.
void warn_of_fading_labels(const Vocabulary& before, const Vocabulary& now, Progress& progress);

}  // namespace wordkiln
