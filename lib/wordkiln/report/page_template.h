#pragma once

#include <string_view>

namespace wordkiln {

// page/page.html with its style and scripts inside. The build makes its definition.
extern const std::string_view kPageTemplate;

}  // namespace wordkiln
