#include "wordkiln/text/pieces.h"

#include <algorithm>
#include <numeric>

#include "wordkiln/base/random.h"

namespace wordkiln {
namespace {

constexpr size_t kPieceWords = 300;
// A cut inside a record loses the pairs that span it, which this keeps to about 1 in 100.
constexpr size_t kRadiiPerPiece = 60;
// A corpus of more pieces than this may be read from disk, which needs longer ones.
constexpr size_t kMostPieces = size_t{1} << 20;

}  // namespace

size_t pieces_per_visit(const Corpus& corpus, size_t radius) {
  const std::vector<uint64_t>& chunks = corpus.all_chunk_words;
  const uint64_t words = std::reduce(chunks.begin(), chunks.end());
  if (radius > words) return 1;
  const size_t length = std::max({kPieceWords, kRadiiPerPiece * radius, words / kMostPieces});
  return std::max<size_t>(words / length / chunks.size(), 1);
}

// The corpus is cut into `count` bands, each of which is shared out as the chunks share the whole.
std::span<const uint32_t> piece_of(const Corpus& corpus, const Corpus::Chunk& chunk,
                                   PiecePlace place) {
  const std::span<const uint32_t> ids = corpus.ids;
  if (place.count == 1) return ids.subspan(chunk.begin, chunk.end - chunk.begin);
  const size_t shift = Random(place.epoch).below(kPieceWords);  // each epoch loses other pairs
  const auto cut = [&](uint64_t at) {
    const size_t nominal = (place.index * ids.size() + at) / place.count;
    if (nominal == 0) return ids.begin();
    const auto rest = ids.subspan(std::min(nominal + shift, ids.size()));
    const auto nearby = rest.first(std::min(kPieceWords, rest.size()));
    const auto end = std::ranges::find(nearby, Corpus::kRecordEnd);
    return end == nearby.end() ? nearby.begin() : end + 1;
  };
  return {cut(chunk.begin), cut(chunk.end)};
}

}  // namespace wordkiln
