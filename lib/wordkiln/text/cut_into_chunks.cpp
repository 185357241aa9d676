#include <algorithm>
#include <cstring>

#include "wordkiln/text/token_stream.h"

// The words of the whole input are numbered, and lie on a grid of cells of kChunkWords. A record
// belongs to the chunk of the cell where it starts, except that the words of a long one are never
// more than a cell behind. A process can apply that rule knowing little of the others' batches.

namespace wordkiln {
namespace {

constexpr uint64_t kChunkWords = 8000;

// What the other processes need to know about a segment.
struct Extent {
  uint64_t batch = 0;
  uint64_t words = 0;
  uint64_t open_words = 0;  // those after its last record's end
  uint64_t ends = 0;        // how many records end in it
};

struct Position {
  uint64_t word = 0;
  uint64_t record_start = 0;
};

struct CellWords {
  uint64_t cell;
  uint64_t words;
};

std::vector<Extent> measure(const TokenStream& stream) {
  std::vector<Extent> extents;
  const uint32_t* begin = stream.ids.items().data();
  for (const Segment& segment : stream.segments) {
    const std::span ids(begin, segment.size);
    const uint64_t ends = std::count(ids.begin(), ids.end(), Corpus::kRecordEnd);
    const uint64_t open = std::find(ids.rbegin(), ids.rend(), Corpus::kRecordEnd) - ids.rbegin();
    extents.push_back({segment.batch, ids.size() - ends, open, ends});
    begin += segment.size;
  }
  return extents;
}

// Where each batch of the whole input starts.
std::vector<Position> locate(std::vector<Extent> extents) {
  std::sort(extents.begin(), extents.end(),
            [](const Extent& a, const Extent& b) { return a.batch < b.batch; });
  std::vector<Position> starts;
  Position position;
  for (const Extent& extent : extents) {
    starts.push_back(position);
    position.word += extent.words;
    if (extent.ends > 0) position.record_start = position.word - extent.open_words;
  }
  return starts;
}

// Rewrites a stream in place. Until the end, a chunk's index is its cell.
class Cutter {
 public:
  size_t cut(std::span<const uint32_t> from, Position position, uint32_t* to) {
    const uint64_t start = written_;
    while (!from.empty()) {
      if (from.front() == Corpus::kRecordEnd) {
        if (end_record()) {
          *to++ = Corpus::kRecordEnd;
        } else {
          empty_records_.push_back(records_);
        }
        ++records_;
        position.record_start = position.word;
        from = from.subspan(1);
        continue;
      }
      const uint64_t cell =
          std::max(position.record_start / kChunkWords + 1, position.word / kChunkWords) - 1;
      const auto room =
          from.first(std::min<uint64_t>(from.size(), (cell + 2) * kChunkWords - position.word));
      const size_t words = std::find(room.begin(), room.end(), Corpus::kRecordEnd) - room.begin();
      std::memmove(to, from.data(), words * sizeof *to);
      add_words(cell, words);
      to += words;
      position.word += words;
      from = from.subspan(words);
    }
    return written_ - start;
  }

  // Returns whether a record was open, and so needs its end written.
  bool end_record() {
    if (!std::exchange(inside_record_, false)) return false;
    chunks_.back().end = ++written_;
    return true;
  }

  std::vector<Corpus::Chunk> take_chunks() { return std::move(chunks_); }
  std::vector<uint64_t> take_empty_records() { return std::move(empty_records_); }

 private:
  void add_words(uint64_t cell, size_t words) {
    if (chunks_.empty() || chunks_.back().index != cell) chunks_.push_back({written_, 0, 0, cell});
    chunks_.back().end = written_ += words;
    chunks_.back().words += words;
    inside_record_ = true;
  }

  std::vector<Corpus::Chunk> chunks_;
  std::vector<uint64_t> empty_records_;
  uint64_t records_ = 0;
  uint64_t written_ = 0;
  bool inside_record_ = false;
};

// Numbers the cells that have words in any process.
void number_chunks(Corpus& corpus, const Share& share) {
  std::vector<CellWords> own;
  own.reserve(corpus.chunks.size());
  for (const Corpus::Chunk& chunk : corpus.chunks) own.push_back({chunk.index, chunk.words});
  std::vector<CellWords> all = share.gather(own);
  std::sort(all.begin(), all.end(), [](CellWords a, CellWords b) { return a.cell < b.cell; });
  std::vector<uint64_t> cells;
  for (const CellWords part : all) {
    if (cells.empty() || cells.back() != part.cell) {
      cells.push_back(part.cell);
      corpus.all_chunk_words.push_back(0);
    }
    corpus.all_chunk_words.back() += part.words;
  }
  for (Corpus::Chunk& chunk : corpus.chunks) {
    chunk.index = std::lower_bound(cells.begin(), cells.end(), chunk.index) - cells.begin();
  }
}

}  // namespace

Corpus cut_into_chunks(TokenStream stream, const Share& share) {
  const std::vector<Position> starts = locate(share.gather(measure(stream)));
  Cutter cutter;
  size_t segment = 0;
  stream.rewrite([&](std::span<const uint32_t> from, uint64_t /*position*/, uint32_t* to) {
    return cutter.cut(from, starts[stream.segments[segment++].batch], to);
  });
  if (cutter.end_record()) stream.ids.push_back(Corpus::kRecordEnd);

  const auto storage = std::make_shared<const SpillArray<uint32_t>>(std::move(stream.ids));
  Corpus corpus{.ids = storage->items(), .chunks = cutter.take_chunks(), .storage = storage};
  if (share.count == 1) corpus.empty_records = cutter.take_empty_records();
  number_chunks(corpus, share);
  return corpus;
}

}  // namespace wordkiln
