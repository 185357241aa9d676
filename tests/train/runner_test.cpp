#include "wordkiln/train/runner.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "wordkiln/encoders/window_encoders.h"
#include "wordkiln/losses/negative_sampling.h"

namespace wordkiln {
namespace {

constexpr size_t kWords = 300;
constexpr size_t kDim = 5;
constexpr size_t kChunks = 2100;  // enough for the longest turns
constexpr size_t kChunkWords = 6;

struct PausingObserver final : RunObserver {
  explicit PausingObserver(bool should_pause) : pauses(should_pause) {}
  void chunk_done(const ChunkVisit& /*visit*/, LossTotal /*loss*/) override { ++chunks; }
  bool wants_pause() const override { return pauses; }

  bool pauses;
  std::atomic<size_t> chunks = 0;
};

// The first chunks of an epoch of skip-gram with decay. Returns the output table.
std::vector<float> train_chunks(size_t threads, bool pauses, bool deterministic = true,
                                size_t chunks = kChunks) {
  Random random(1);
  std::vector<uint32_t> ids(kChunks * kChunkWords);
  for (uint32_t& id : ids) id = random.below(1 + random.below(kWords));
  Corpus corpus{.ids = ids};
  std::vector<ChunkVisit> visits;
  for (size_t chunk = 0; chunk < kChunks; ++chunk) {
    corpus.chunks.push_back({chunk * kChunkWords, (chunk + 1) * kChunkWords, kChunkWords, chunk});
    visits.push_back({0, chunk, chunk * kChunkWords});
  }
  const std::vector<uint64_t> counts(kWords, 1);
  const Noise noise(counts, 1);
  const WindowEncoding encoding{{&corpus, keep_thresholds(counts, 0), 2}, {16, 4}};
  Plan plan{.hidden_size = kDim, .chunk_steps = std::vector<uint64_t>(kChunks, kChunkWords)};
  plan.make_learner = [&](std::span<RowAccess* const> tables) {
    return Learner{make_skipgram(encoding, *tables[0]),
                   make_negative_sampling(*tables[1], {&noise, 2, 4})};
  };

  const Schedule schedule = Schedule::linear(0.05, ids.size(), 1e-6, 1e-4);
  Matrix<float> input(kWords, kDim);
  Matrix<float> output(kWords, kDim);
  for (size_t at = 0; at < kWords * kDim; ++at) input[at / kDim][at % kDim] = random.symmetric(1);
  std::vector<uint64_t> input_stamps(kWords);
  std::vector<uint64_t> output_stamps(kWords);
  const std::vector<LiveTable> tables{{{input.view(), input_stamps, schedule}},
                                      {{output.view(), output_stamps, schedule}}};
  for (const char* name : {"input", "output"}) plan.tables.push_back({.name = name, .hot_rows = 8});
  const auto runner = make_local_runner({plan, tables, schedule, 1, threads, deterministic});
  PausingObserver observer(pauses);
  for (size_t done = 0; done < chunks;)
    done += runner->run(std::span(visits).first(chunks).subspan(done), observer);
  CHECK(observer.chunks == chunks);
  std::vector<float> weights(output[0], output[0] + kWords * output.stride());
  CHECK(std::ranges::max(weights) > 0);
  return weights;
}

}  // namespace

TEST_CASE("long deterministic turns give the same weights on any threads, paused or not") {
  const std::vector<float> expected = train_chunks(1, false);
  CHECK(train_chunks(2, true) == expected);
  CHECK(train_chunks(5, false) == expected);
}

TEST_CASE("a run's end hands over what a thread's own copies of rows have learnt") {
  const std::vector<float> alone = train_chunks(1, false, false, 1);
  const std::vector<float> copied = train_chunks(2, false, false, 1);
  CHECK(std::ranges::equal(alone, copied, [](float a, float b) { return std::abs(a - b) < 1e-5; }));
}

}  // namespace wordkiln
