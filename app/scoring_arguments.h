#pragma once

#include <optional>
#include <string>

#include "app/arguments.h"
#include "wordkiln/evaluate.h"

namespace wordkiln::app {

// The flags that `eval` and `report` share.
void declare_scoring(Arguments& arguments, EvalOptions& options, InputOptions& reading);

// A flag that takes a number from 0 to 1.
Argument share_flag(std::string name, std::optional<double>& value, std::string help);

}  // namespace wordkiln::app
