#pragma once

#include "wordkiln/eval/test_set.h"

namespace wordkiln {

// Scores a next-word model on running text. Every token and each record's end counts.
EvalTask perplexity_task();

}  // namespace wordkiln
