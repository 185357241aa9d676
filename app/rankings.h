#pragma once

#include <span>
#include <string>
#include <string_view>

#include "wordkiln/vectors.h"

// What the commands that rank words, documents or items share.
namespace wordkiln::app {

struct NamedScore {
  std::string_view name;
  float score;
};

// Aligned columns under `title` on a terminal. Elsewhere a line for each answer, which begins with
// the title if `shows_title`.
void print_ranking(std::string_view title, bool shows_title, std::span<const NamedScore> answers);

// The ids of the words that a file lists. It warns of those that the model lacks.
std::vector<uint32_t> read_candidates(const Vectors& vectors, const Source& list,
                                      const Context& context);

}  // namespace wordkiln::app
