#pragma once

#include <span>
#include <string>
#include <string_view>

#include "wordkiln/io/record.h"

namespace wordkiln {

std::string joined(std::span<const std::string> parts, std::string_view separator);

// The start of a record's text, for a person to know it by.
std::string excerpt_of(const Record& record);

}  // namespace wordkiln
