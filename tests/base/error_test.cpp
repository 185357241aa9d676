#include "wordkiln/base/error.h"

#include <doctest/doctest.h>

namespace wordkiln {

TEST_CASE("printable escapes what a terminal would act on, and keeps other text") {
  CHECK(printable("caf\xC3\xA9 \x1B[2J\t\xE9") == "caf\xC3\xA9 \\x1B[2J\\t\\xE9");
  CHECK(printable("\xC2\x9B") == "\\xC2\\x9B");
}

TEST_CASE("quote cuts long text between characters") {
  const std::string start(59, 'a');
  CHECK(quote(start + "\xC3\xA9") == "'" + start + "...'");
}

}  // namespace wordkiln
