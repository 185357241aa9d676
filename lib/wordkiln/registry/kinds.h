#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "wordkiln/kind/kind.h"

namespace wordkiln {

std::span<const std::unique_ptr<Kind>> all_kinds();

// Throws UsageError if `options.model` names none.
const Kind& kind_of(const Options& options);

// The values of `model` whose kinds are `wanted`, each once.
std::vector<std::string_view> kind_names(const std::function<bool(const Kind&)>& wanted = {});

}  // namespace wordkiln
