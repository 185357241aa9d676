#pragma once

#include <optional>
#include <string>

#include "app/arguments.h"
#include "wordkiln/vectors.h"

// The flags that say which vectors are meant, and how they are compared.
namespace wordkiln::app {

// The value's own is the default, which the help gives.
void declare_pooling(Arguments& arguments, Pooling& pooling);
void declare_ranking(Arguments& arguments, std::optional<RankBy>& by, const std::string& usual);
void declare_table(Arguments& arguments, VectorTable& table);

}  // namespace wordkiln::app
