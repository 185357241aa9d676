#pragma once

#include <span>
#include <string>
#include <string_view>

#include "wordkiln/eval/test_set.h"

namespace wordkiln {

// Rows of two texts and a rating, which the cosine of the texts' vectors should follow. A source
// that is no file has the cells of a row as a record's tokens.
EvalTask sentence_pair_task();

// `sample` is the first lines of a file.
bool looks_like_sentence_pairs(std::span<const std::string_view> sample);
// Whether a path is that of a Parquet file of them.
bool is_parquet_of_sentence_pairs(const std::string& path);

}  // namespace wordkiln
