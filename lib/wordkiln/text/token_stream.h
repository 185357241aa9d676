#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "wordkiln/base/threads.h"
#include "wordkiln/io/spill_array.h"
#include "wordkiln/text/corpus_reader.h"
#include "wordkiln/text/word_counter.h"

namespace wordkiln {

// A polynomial hash of a sequence, which does not depend on how the sequence was cut into parts.
struct SequenceHash {
  static constexpr uint64_t kBase = 0x9E3779B97F4A7C15;

  uint64_t value = 0;
  uint64_t scale = 1;  // kBase to the power of the length

  void add(uint64_t item) { add(SequenceHash{item, kBase}); }
  void add(const SequenceHash& part) {
    value = value * part.scale + part.value;
    scale *= part.scale;
  }
};

// What one batch of the input gave.
struct Segment {
  uint64_t batch = 0;  // its place in the whole input
  uint64_t size = 0;   // its ids, with the records' ends
  uint64_t tokens_read = 0;
  uint64_t records_read = 0;
  SequenceHash hash;
};

// A process's share of the input as ids, with Corpus::kRecordEnd after each record.
struct TokenStream {
  SpillArray<uint32_t> ids;
  const Context* context;  // for a stop
  std::vector<Segment> segments;
  // Of the bytes and the records of all batches, those of other processes too.
  uint64_t source_hash = 0;

  // Replaces each segment's ids with fewer. `rewrite(from, position, to)` returns how many it
  // wrote; `to` may be `from`, and `position` is where `from` was in the stream.
  template <class Rewrite>
  void rewrite(Rewrite rewrite) {
    const auto all = ids.items();
    size_t read = 0;
    size_t written = 0;
    for (Segment& segment : segments) {
      context->check_stop();
      const std::span<const uint32_t> from = all.subspan(read, segment.size);
      segment.size = rewrite(from, read, all.data() + written);
      read += from.size();
      written += segment.size;
    }
    ids.truncate(written);
  }

  // The same on the context's threads, for a `rewrite` that treats each segment on its own.
  template <class Rewrite>
  void rewrite_in_parallel(const Rewrite& rewrite_segment) {
    std::vector<size_t> starts{0};
    for (const Segment& segment : segments) starts.push_back(starts.back() + segment.size);
    std::vector<size_t> sizes(segments.size());
    parallel_for(segments.size(), context->thread_count(), [&](size_t k, size_t /*thread*/) {
      context->check_stop();
      const auto own = ids.items().subspan(starts[k], segments[k].size);
      sizes[k] = rewrite_segment(own, starts[k], own.data());
    });
    auto size = sizes.begin();
    rewrite([&](std::span<const uint32_t> from, uint64_t /*position*/, uint32_t* to) {
      if (*size > 0) std::memmove(to, from.data(), *size * sizeof *to);
      return *size++;
    });
  }
};

// Tokenises the records in parallel and counts their words. The ids are the counter's handles.
TokenStream scan_records(const RecordSource& input, const CorpusSettings& settings,
                         const Share& share, WordCounter& counter, const Context& context);

// Drops the stream's empty records and cuts it into chunks. The cuts depend on the words alone.
Corpus cut_into_chunks(TokenStream stream, const Share& share);

}  // namespace wordkiln
