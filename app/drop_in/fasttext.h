#pragma once

#include <span>
#include <string>
#include <string_view>

#include "app/drop_in/dash_flags.h"

// The commands of `wordkiln fasttext`.
namespace wordkiln::app::fasttext {

struct Call {
  std::string_view command;
  std::span<const std::string> words;  // as many as the command takes
  const Context& context;

  // The optional argument K. -1 stands for all.
  size_t k(size_t position, size_t fallback) const;
};

std::span<const DashFlag> training_flags();
void train(const Call& call);
void quantize_classifier(const Call& call);

void test(const Call& call);
void predict(const Call& call);

void print_word_vectors(const Call& call);
void print_sentence_vectors(const Call& call);
void print_ngrams(const Call& call);
void nearest_neighbors(const Call& call);
void analogies(const Call& call);
void dump(const Call& call);

}  // namespace wordkiln::app::fasttext
