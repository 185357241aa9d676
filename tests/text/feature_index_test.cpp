#include "wordkiln/text/feature_index.h"

#include <doctest/doctest.h>

namespace wordkiln {

TEST_CASE("a feature index finds each of its keys, and no other") {
  for (const uint32_t count : {0, 1, 2, 3, 4, 255, 256, 700'000}) {
    FeatureIndex index(count);
    for (uint32_t id = 0; id < count; ++id) index.add(given_key(id), id);
    size_t wrong = 0;
    for (uint32_t id = 0; id < 2 * count + 100; ++id)
      wrong += index.find(given_key(id)) == (id < count ? id : Vocabulary::kAbsent) ? 0 : 1;
    CHECK(wrong == 0);
  }
}

}  // namespace wordkiln
