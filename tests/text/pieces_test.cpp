#include "wordkiln/text/pieces.h"

#include <doctest/doctest.h>

#include "wordkiln/base/random.h"
#include "wordkiln/options/choices.h"

namespace wordkiln {

TEST_CASE("an epoch's pieces cover each word once, and cut no short record") {
  Random random(1);
  for (const size_t longest : {3, 200, 5000}) {
    std::vector<uint32_t> ids;
    Corpus corpus;
    while (ids.size() < 60'000) {
      const size_t begin = ids.size();
      while (ids.size() < begin + 8000) {
        ids.resize(ids.size() + 1 + random.below(longest));
        ids.push_back(Corpus::kRecordEnd);
      }
      corpus.chunks.push_back({begin, ids.size(), ids.size() - begin, corpus.chunks.size()});
      corpus.all_chunk_words.push_back(ids.size() - begin);
    }
    corpus.ids = ids;
    CHECK(pieces_per_visit(corpus, kWholeRecord) == 1);
    const size_t count = pieces_per_visit(corpus, 5);
    REQUIRE(count > 20);
    for (const size_t epoch : {0, 1}) {
      std::vector<int> visits(ids.size());
      size_t cut_records = 0;
      for (size_t k = 0; k < count * corpus.chunks.size(); ++k) {
        const auto piece = piece_of(corpus, corpus.chunks[k / count], {k % count, count, epoch});
        for (const uint32_t& id : piece) ++visits[&id - ids.data()];
        cut_records += !piece.empty() && piece.back() != Corpus::kRecordEnd ? 1 : 0;
      }
      CHECK(visits == std::vector<int>(ids.size(), 1));
      CHECK((cut_records > 0) == (longest > 200));
    }
  }
}

}  // namespace wordkiln
