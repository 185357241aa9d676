#include "wordkiln/data/event_sorter.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <tuple>

#include "wordkiln/base/random.h"

namespace wordkiln {
namespace {

TEST_CASE("events come out as from a stable sort, however many runs they fill") {
  struct Event {
    uint64_t group;
    Moment moment;
    std::string item;
  };
  for (uint64_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    std::vector<Event> events(random.below(3000));
    const uint64_t groups = 1 + random.below(seed % 2 == 0 ? 3 : 1500);
    const Context context;
    EventSorter sorter(context, size_t{512} << random.below(12));
    for (Event& event : events) {
      const size_t padding = random.below(500) == 0 ? 200'000 : 0;  // more than a buffer
      event = {
          random.below(groups),
          {static_cast<int64_t>(random.below(9)) - 4, 0.5 * static_cast<double>(random.below(2))},
          std::to_string(random.next()) + std::string(padding, 'x')};
      sorter.add(std::to_string(event.group), event.moment, event.item);
    }
    sorter.finish();
    std::ranges::stable_sort(events, {},
                             [](const Event& e) { return std::tie(e.group, e.moment); });

    std::vector<std::pair<std::string, std::string>> expected;
    expected.reserve(events.size());
    for (const Event& event : events)
      expected.emplace_back(std::to_string(event.group), event.item);
    std::vector<std::pair<std::string, std::string>> found;
    for (std::string group, last; sorter.next_group(group); last = group) {
      CHECK(group != last);
      while (sorter.has_item()) found.emplace_back(group, sorter.take_item());
    }
    CHECK((found == expected));
  }
}

}  // namespace
}  // namespace wordkiln
