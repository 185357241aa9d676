#pragma once

#include <span>
#include <string>

#include "wordkiln/data/source.h"
#include "wordkiln/eval/evaluation.h"
#include "wordkiln/model/model.h"

namespace wordkiln {

// One HTML page that needs nothing else: what the model is, how its training went, and how it does
// on each of `files`.
std::string report_page(const Model& model, const std::string& title, std::span<const Source> files,
                        const EvalOptions& options, const Context& context);

}  // namespace wordkiln
