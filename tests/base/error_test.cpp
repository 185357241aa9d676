#include "wordkiln/base/error.h"

#include <doctest/doctest.h>

namespace wordkiln {

TEST_CASE("printable escapes what a terminal would act on, and keeps other text") {
  CHECK(printable("caf\xC3\xA9 \x1B[2J\t\xE9") == "caf\xC3\xA9 \\x1B[2J\\t\\xE9");
  CHECK(printable("\xC2\x9B") == "\\xC2\\x9B");
}

TEST_CASE("an error carries the keys that it names, and a user's text is never taken for one") {
  const UsageError error("{}: {}, or lower $min_count", quote("$dim \x1F"), message("raise $lr"));
  CHECK(error.kind() == ErrorKind::usage);
  CHECK(error.keys() == std::vector<std::string>{"lr", "min_count"});
  CHECK(error.message(key_as_flag) == "'$dim \\x1F': raise --lr, or lower --min-count");
  CHECK(std::string(error.what()) == "'$dim \\x1F': raise `lr`, or lower `min_count`");
}

TEST_CASE("quote cuts long text between characters") {
  const std::string start(59, 'a');
  CHECK(quote(start + "\xC3\xA9") == "'" + start + "...'");
}

}  // namespace wordkiln
