#include "wordkiln/data/vocabulary.h"

#include <doctest/doctest.h>

#include <map>

#include "tests/support/messages.h"
#include "wordkiln/base/random.h"

namespace wordkiln {

TEST_CASE("a vocabulary numbers and counts words as a map does") {
  Random random(1);
  Vocabulary words;
  std::map<std::string, std::pair<uint32_t, uint64_t>> expected;
  for (int i = 0; i < 50'000; ++i) {
    const std::string word = std::to_string(random.below(30'000));
    REQUIRE((words.find(word) != Vocabulary::kAbsent) == expected.contains(word));
    auto& [id, count] = expected.try_emplace(word, expected.size(), 0).first->second;
    count += 2;
    REQUIRE(words.add(word, 2) == id);
    REQUIRE((words[id] == word && words.counts()[id] == count));
  }
}

TEST_CASE("stored entries are read in place, until one is added") {
  auto bytes = std::make_shared<const std::string>("oak;;elm;oak;");
  const uint64_t starts[] = {0, 4, 5, 9, 13};
  const uint64_t counts[] = {7, 8, 9, 1};
  CHECK_MENTIONS(error_of([&] { Vocabulary({*bytes, starts, counts, 1, bytes}); }), "'oak' twice");

  Vocabulary words({*bytes, starts, std::span(counts).first(3), 1, bytes});
  CHECK(words[2].data() == bytes->data() + 5);
  bytes.reset();
  CHECK(words.find("") == 1);
  CHECK(words.add(words[2]) == 2);
  CHECK(words.add("ash") == 3);
  CHECK((words[0] == "oak" && words.find("elm") == 2 && words.counts()[2] == 10));
}

}  // namespace wordkiln
