// The library's choices about vectors, by the names that users give them.

#pragma once

#include <string_view>

#include "wordkiln/options.h"
#include "wordkiln/vectors.h"

namespace wordkiln::python {

inline Pooling parse_pooling(std::string_view name) {
  constexpr std::string_view kNames[] = {"mean", "weighted"};
  return static_cast<Pooling>(parse_choice(name, kNames));
}

inline RankBy parse_ranking(std::string_view name) {
  constexpr std::string_view kNames[] = {"cosine", "context"};
  return static_cast<RankBy>(parse_choice(name, kNames));
}

// An empty name stands for the model's own choice.
inline VectorTable parse_table(std::string_view name) {
  constexpr std::string_view kNames[] = {"input", "output", "documents"};
  constexpr VectorTable kTables[] = {VectorTable::input, VectorTable::output,
                                     VectorTable::documents};
  return name.empty() ? VectorTable::chosen : kTables[parse_choice(name, kNames)];
}

}  // namespace wordkiln::python
