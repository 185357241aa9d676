#include "wordkiln/base/threads.h"

#include <doctest/doctest.h>

#include <vector>

#include "wordkiln/base/error.h"

namespace wordkiln {

TEST_CASE("parallel_for visits each index once") {
  std::vector<int> visits(1000);
  parallel_for(visits.size(), 5, [&](size_t index, size_t) { ++visits[index]; });
  CHECK(visits == std::vector<int>(1000, 1));
}

TEST_CASE("an exception on any thread reaches the caller") {
  const auto fail_on_last = [](size_t thread) {
    if (thread == 2) throw Error("thread {}", thread);
  };
  CHECK_THROWS_WITH_AS(run_threads(3, fail_on_last), "thread 2", Error);
}

}  // namespace wordkiln
