#pragma once

#include <string_view>

#include "wordkiln/model/model.h"
#include "wordkiln/text/corpus_reader.h"
#include "wordkiln/train/plan.h"

namespace wordkiln {

// A plan with the loop's settings and the validator filled in.
Plan start_plan(const Options& options, Validator validate);

// Throws Error if the plan's tables, of `rows` x `cols` floats in all, would not fit this machine.
// `cure` names the options that shrink them. Call it before allocating.
void require_memory_for(size_t rows, size_t cols, const Plan& plan, const Context& context,
                        std::string_view cure);

// Gives the plan the corpus's chunks and hash. The corpus must be this rank's share.
void add_chunks(const Corpus& corpus, Plan& plan);

}  // namespace wordkiln
