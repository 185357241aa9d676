#include "wordkiln/text/subwords.h"

#include <doctest/doctest.h>

namespace wordkiln {

TEST_CASE("the hash is fastText's, with its sign extension") {
  CHECK(fasttext_hash("a") == 3826002220);
  CHECK(fasttext_hash("</s>") == 3617362777);
  CHECK(fasttext_hash("<wh") == 1048167652);
  CHECK(fasttext_hash("\xC3\xA9") == 1023043777);
}

TEST_CASE("n-grams are of characters, and leave out the lone marks") {
  std::vector<uint32_t> buckets;
  append_ngram_buckets("\xC3\xA9t", {1, 2}, 1000, buckets);
  std::vector<uint32_t> expected;
  for (const char* ngram : {"<\xC3\xA9", "\xC3\xA9", "\xC3\xA9t", "t", "t>"}) {
    expected.push_back(fasttext_hash(ngram) % 1000);
  }
  CHECK(buckets == expected);
}

TEST_CASE("words share the rows of the n-grams that they have in common") {
  Vocabulary words;
  words.add("oak");
  words.add("oat");
  const SubwordRows rows = assign_subword_rows(words, {3, 3}, 2'000'000);
  CHECK(rows.of_word.ids == std::vector<uint32_t>{0, 2, 3, 4, 1, 2, 5, 6});
  CHECK(rows.buckets.front() == fasttext_hash("<oa") % 2'000'000);
}

}  // namespace wordkiln
