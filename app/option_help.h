#pragma once

#include <string>
#include <string_view>

#include "wordkiln/options/option_list.h"

// The words in which help and the docs describe an option.
namespace wordkiln::app {

std::string_view title_of(OptionGroup group);
// "100", or "5; classifier: auto" where models differ. Empty if there is no default.
std::string describe_default(const Option& option);
// "Only for skipgram, cbow." Empty if every model and loss uses the option.
std::string describe_scope(const Option& option);

}  // namespace wordkiln::app
