#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "wordkiln/eval/test_set.h"
#include "wordkiln/io/line_reader.h"

// The tests of word and item vectors.
namespace wordkiln {

// `sample` is the first lines of a file that are neither blank nor comments.
bool looks_like_analogies(std::span<const std::string_view> sample);
bool looks_like_word_pairs(std::span<const std::string_view> sample);

// Lines of four words in sections, scored as gensim's evaluate_word_analogies does.
std::unique_ptr<TestSet> load_analogies(LineReader& lines, const EvalOptions& options,
                                        const Context& context);

// Lines of two words and a number, scored as gensim's evaluate_word_pairs does.
std::unique_ptr<TestSet> load_word_pairs(LineReader& lines, const EvalOptions& options,
                                         const Context& context);

}  // namespace wordkiln
