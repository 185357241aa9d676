// For a front end that writes results in a form of its own.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/base/json.h"
#include "wordkiln/io/escape.h"

namespace wordkiln {

// A path as messages show it: printable, or "standard input".
WORDKILN_EXPORT std::string display_name(std::string_view path);

// Call before long work. Throws if `output` cannot be written, or if it is one of `inputs`, which
// may be files or folders.
WORDKILN_EXPORT void check_writable(const std::string& output,
                                    const std::vector<std::string>& inputs);

// Writes `header` and then `count` items, atomically. Threads call append(index, text) side by
// side.
WORDKILN_EXPORT void write_file(const std::string& path, std::string_view header, size_t count,
                                const std::function<void(size_t, std::string&)>& append,
                                const Context& context = {});

}  // namespace wordkiln
