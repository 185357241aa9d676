#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "wordkiln/eval/evaluation.h"
#include "wordkiln/io/line_reader.h"

// The tests of word and item vectors.
namespace wordkiln {

// `sample` is the first lines of a file that are neither blank nor comments.
bool looks_like_analogies(std::span<const std::string_view> sample);
bool looks_like_word_pairs(std::span<const std::string_view> sample);

// Lines of four words in sections, scored as gensim's evaluate_word_analogies does.
std::unique_ptr<TestSet> load_analogies(std::unique_ptr<LineReader> lines,
                                        const EvalOptions& options, Progress& progress);

// Lines of two words and a number, scored as gensim's evaluate_word_pairs does.
std::unique_ptr<TestSet> load_word_pairs(std::unique_ptr<LineReader> lines,
                                         const EvalOptions& options, Progress& progress);

// Sequences of items, in which each item should be among the k nearest to the one before it.
std::unique_ptr<TestSet> load_sequences(std::unique_ptr<LineReader> lines,
                                        const EvalOptions& options, Progress& progress);

}  // namespace wordkiln
