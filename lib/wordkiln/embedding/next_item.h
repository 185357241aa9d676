#pragma once

#include "wordkiln/eval/test_set.h"

namespace wordkiln {

// Sequences of items, in which each item should be among the k nearest to the one before it. Under
// `hold_out_last`, only the last should be, among those that its history recommends.
EvalTask next_item_task();

}  // namespace wordkiln
