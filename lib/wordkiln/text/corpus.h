#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace wordkiln {

// Text as word ids, in input order, cut into chunks of about 8,000 ids. A chunk holds whole
// records, except that a record longer than a chunk goes on in the next one.
struct Corpus {
  // Follows each record's last word. No record is empty.
  static constexpr uint32_t kRecordEnd = UINT32_MAX;

  struct Chunk {
    uint64_t begin;
    uint64_t end;
    uint64_t words;  // its ids other than kRecordEnd
    uint64_t index;  // its place in `all_chunk_words`
  };

  std::span<const uint32_t> ids;
  std::vector<Chunk> chunks;
  // The words in each chunk of the whole input. When processes share the input, this list is the
  // same for all of them and for any number of them; a chunk may then lie partly in one process
  // and partly in another, under the same index.
  std::vector<uint64_t> all_chunk_words;
  uint64_t hash = 0;                    // of the tokens read, whatever files they came in
  std::shared_ptr<const void> storage;  // keeps `ids` alive, in memory or in a mapped file
  // The numbers of the records that were dropped for having no words, if one process read them all.
  std::vector<uint64_t> empty_records;

  // The chunk with this index, which this process must hold.
  const Chunk& chunk_at(uint64_t index) const {
    return *std::partition_point(chunks.begin(), chunks.end(),
                                 [=](const Chunk& held) { return held.index < index; });
  }
};

}  // namespace wordkiln
