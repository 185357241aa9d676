#pragma once

#include <memory>

#include "wordkiln/eval/evaluation.h"
#include "wordkiln/io/line_reader.h"

namespace wordkiln {

// Text to score a next-word model on. Every token and each record's end counts.
std::unique_ptr<TestSet> load_running_text(std::unique_ptr<LineReader> lines,
                                           const EvalOptions& options, Progress& progress);

}  // namespace wordkiln
