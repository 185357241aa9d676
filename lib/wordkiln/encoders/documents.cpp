#include "wordkiln/encoders/documents.h"

#include <algorithm>
#include <utility>

#include "wordkiln/encoders/bag.h"
#include "wordkiln/encoders/crowding.h"

namespace wordkiln {
namespace {

constexpr size_t kChunkWords = 8000;
// A chunk needs many more pieces than a block has examples. Windows end with their piece.
constexpr size_t kWordsInBag = 128;
constexpr size_t kWordsInRun = 256;

// Two tables as one, whose ids from `split` on are the second's.
class JoinedRows final : public RowAccess {
 public:
  JoinedRows(RowAccess* first, RowAccess& second, uint32_t split)
      : tables_{first, &second}, split_(split) {}

  RowAccess& both() { return tables_[0] == nullptr ? *tables_[1] : *this; }

  void fetch(std::span<const uint32_t> ids, uint64_t step, std::vector<float*>& rows) override {
    part(ids);
    for (const int side : {0, 1}) tables_[side]->fetch(ids_[side], step, rows_[side]);
    float* const* next[] = {rows_[0].data(), rows_[1].data()};
    rows.resize(ids.size());
    std::ranges::transform(ids, rows.begin(), [&](uint32_t id) { return *next[side_of(id)]++; });
  }
  MatrixView<float> fetch_all(uint64_t step) override { return tables_[1]->fetch_all(step); }
  void prefetch(std::span<const uint32_t> ids, PrefetchQueue& queue) override {
    part(ids);
    for (const int side : {0, 1}) tables_[side]->prefetch(ids_[side], queue);
  }

 private:
  size_t side_of(uint32_t id) const { return id < split_ ? 0 : 1; }
  void part(std::span<const uint32_t> ids) {
    for (auto& own : ids_) own.clear();
    for (const uint32_t id : ids) ids_[side_of(id)].push_back(id < split_ ? id : id - split_);
  }

  RowAccess* tables_[2];
  uint32_t split_;
  std::vector<uint32_t> ids_[2];
  std::vector<float*> rows_[2];
};

// A block has an example from each of several pieces, which advance side by side.
class DocumentEncoder final : public BagEncoder {
 public:
  DocumentEncoder(const DocumentEncoding& encoding, std::unique_ptr<JoinedRows> rows)
      : BagEncoder(rows->both(), Share::whole, encoding.words.rates),
        encoding_(encoding),
        windows_(encoding.words.windows),
        limits_(encoding.words.limits),
        rows_(std::move(rows)) {}

  void start(const ChunkVisit& visit, Random& random) override {
    visit_ = visit;
    words_.clear();
    waiting_.clear();
    lanes_.clear();
    done_ = total_ = 0;
    const size_t end = encoding_.chunk_starts[visit.chunk + 1];
    for (size_t at = encoding_.chunk_starts[visit.chunk]; at < end; ++at)
      load(encoding_.pieces[at], random);
    random.shuffle(waiting_);
  }

  bool next(Block& block, Random& random, PrefetchQueue& queue) override {
    std::erase_if(lanes_, [](const Lane& lane) { return lane.is_done(); });
    for (; lanes_.size() < limits_.examples && !waiting_.empty(); waiting_.pop_back())
      lanes_.push_back(waiting_.back());
    if (lanes_.empty()) return false;
    block.step = visit_.first_step + encoding_.chunk_words[visit_.chunk] * done_ / total_;
    for (Lane& lane : lanes_) {
      if (encoding_.mode == DocMode::dm) {
        add_memory_example(lane, block, random);
      } else if (lane.predicted < lane.end && lane.predicted <= lane.centre) {
        add_bag_example(lane, block);
      } else {
        add_word_example(lane, block, random);
      }
      block.inputs.end_group();
      block.targets.end_group();
    }
    weigh_as_means(block.inputs);
    const size_t targets = divide_up(block.targets.ids.size(), lanes_.size());
    block.weights.resize(lanes_.size(), crowding_.weight(block.inputs, targets, encoding_.words));
    prefetch(block, queue);
    return true;
  }

 private:
  // The progress through a piece, in places of `words_`.
  struct Lane {
    std::span<const uint32_t> documents;
    uint32_t begin;
    uint32_t end;
    uint32_t predicted;  // the next word for the document to predict
    uint32_t centre;     // the next word to have a window of its own
    Window rest{};       // of that window, if a block has taken only part of it

    bool is_done() const { return predicted == end && centre == end; }
  };

  void load(const DocumentPiece& piece, Random& shared_random) {
    Random random(shared_random.next());
    const auto begin = static_cast<uint32_t>(words_.size());
    const uint32_t last = windows_.keep.size() - 1;
    words_.resize(begin + piece.size);
    uint32_t end = begin;
    for (const uint32_t id : windows_.corpus->ids.subspan(piece.begin, piece.size)) {
      words_[end] = id;
      end += static_cast<uint32_t>((random.next() >> 33) < windows_.keep[std::min(id, last)]);
    }
    words_.resize(end);

    const auto documents = encoding_.rows_of_records[piece.record];
    if (documents.empty() && end - begin < 2) return;
    const auto add = [&](Lane lane) {
      total_ += (end - lane.predicted) + (end - lane.centre);
      if (!lane.is_done()) waiting_.push_back(lane);
    };
    if (encoding_.mode == DocMode::dm) return add({documents, begin, end, begin, end});
    // Each of a record's documents predicts its words alone.
    uint32_t centre = encoding_.mode == DocMode::dbow_words && end - begin > 1 ? begin : end;
    for (size_t i = 0; i < documents.size(); ++i)
      add({documents.subspan(i, 1), begin, end, begin, std::exchange(centre, end)});
    add({{}, begin, end, end, centre});
  }

  Window window_at(uint32_t centre, const Lane& lane, Random& random) const {
    const size_t most = std::min<size_t>(windows_.radius, UINT32_MAX);
    const auto radius = static_cast<uint32_t>(windows_.shrinks ? 1 + random.below(most) : most);
    return {centre - std::min(radius, centre - lane.begin), centre,
            centre + 1 + std::min(radius, lane.end - centre - 1)};
  }

  void add_bag_example(Lane& lane, Block& block) {
    const uint32_t count = std::min<size_t>(limits_.targets, lane.end - lane.predicted);
    const uint32_t* first = &words_[lane.predicted];
    block.inputs.ids.push_back(encoding_.word_rows + lane.documents.front());
    block.targets.ids.insert(block.targets.ids.end(), first, first + count);
    lane.predicted += count;
    done_ += count;
  }

  void add_word_example(Lane& lane, Block& block, Random& random) {
    Window& rest = lane.rest;
    if (rest.begin == rest.end) rest = window_at(lane.centre, lane, random);
    block.inputs.ids.push_back(words_[lane.centre]);
    for (size_t count = 0; rest.begin < rest.end; ++rest.begin) {
      if (rest.begin == rest.centre) continue;
      if (count++ == limits_.targets) return;
      block.targets.ids.push_back(words_[rest.begin]);
    }
    ++lane.centre;
    ++done_;
  }

  void add_memory_example(Lane& lane, Block& block, Random& random) {
    const Window window = window_at(lane.predicted++, lane, random);
    for (const uint32_t row : lane.documents) block.inputs.ids.push_back(encoding_.word_rows + row);
    for (uint32_t at = window.begin; at < window.end; ++at) {
      (at == window.centre ? block.targets : block.inputs).ids.push_back(words_[at]);
    }
    ++done_;
  }

  const DocumentEncoding& encoding_;
  const WindowSettings& windows_;
  const BlockLimits& limits_;
  std::unique_ptr<JoinedRows> rows_;
  Crowding crowding_;
  ChunkVisit visit_{};
  std::vector<uint32_t> words_;  // those that subsampling has kept
  std::vector<Lane> waiting_;
  std::vector<Lane> lanes_;
  uint64_t done_ = 0;
  uint64_t total_ = 0;
};

}  // namespace

void DocumentEncoding::cut_into_pieces(uint64_t seed) {
  const Corpus& corpus = *words.windows.corpus;
  const size_t longest = mode == DocMode::dbow ? kWordsInBag : kWordsInRun;
  auto empty = corpus.empty_records.begin();
  uint32_t record = 0;
  for (auto at = corpus.ids.begin(); at != corpus.ids.end(); ++record) {
    for (; empty != corpus.empty_records.end() && *empty == record; ++empty) ++record;
    const uint64_t begin = at - corpus.ids.begin();
    const uint64_t size = std::find(at, corpus.ids.end(), Corpus::kRecordEnd) - at;
    const uint64_t count = divide_up(size, longest);
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t first = size * i / count;
      pieces.push_back(
          {begin + first, static_cast<uint32_t>(size * (i + 1) / count - first), record});
    }
    at += static_cast<ptrdiff_t>(size + 1);
  }
  Random(seed).shuffle(pieces);
  for (size_t at = 0; at < pieces.size(); ++at) {
    if (chunk_words.empty() || chunk_words.back() >= kChunkWords) {
      chunk_starts.push_back(at);
      chunk_words.push_back(0);
    }
    chunk_words.back() += pieces[at].size;
  }
  chunk_starts.push_back(pieces.size());
}

std::unique_ptr<Encoder> make_document_encoder(const DocumentEncoding& encoding,
                                               RowAccess& documents, RowAccess* words) {
  return std::make_unique<DocumentEncoder>(
      encoding, std::make_unique<JoinedRows>(words, documents, encoding.word_rows));
}

}  // namespace wordkiln
