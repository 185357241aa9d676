#pragma once

#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/model/model.h"
#include "wordkiln/text/subwords.h"
#include "wordkiln/train/plan.h"

namespace wordkiln {

// Tables of zeros. The input rows beyond the words' are those of subwords.
Table input_table(size_t words, size_t rows, size_t dim);
Table output_table(LossKind loss, size_t rows, size_t dim);

// The starting weights of `model`: its input table, its output table and, under position_weights,
// a table for those. `subwords` is empty without char_ngrams. `initial` may be null; the words
// that it knows start with the vectors that it gives them.
std::vector<Table> embedding_tables(const Model& model, const SubwordRows& subwords,
                                    size_t output_rows, const Model* initial,
                                    const Context& context);

// Whether a run that starts from `initial` takes its output rows.
bool keeps_output_rows(const Model& initial, const Options& options);

}  // namespace wordkiln
