#include "wordkiln/train/trainer.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <mutex>

namespace wordkiln {
namespace {

struct Log {
  std::mutex mutex;
  std::vector<ChunkVisit> visits;
};

// Notes its visits, and makes no examples.
class Visitor final : public Encoder {
 public:
  explicit Visitor(Log& log) : log_(log) {}

  void start(const ChunkVisit& visit, Random& /*random*/) override {
    const std::scoped_lock lock(log_.mutex);
    log_.visits.push_back(visit);
  }
  bool next(Block& /*block*/, Random& /*random*/, PrefetchQueue& /*queue*/) override {
    return false;
  }
  void forward(const Block& /*block*/, MatrixView<float> /*hidden*/) override {}
  void backward(const Block& /*block*/, MatrixView<const float> /*change*/) override {}

 private:
  Log& log_;
};

class NoLoss final : public Loss {
 public:
  void prepare(Block& /*block*/, Random& /*random*/, PrefetchQueue& /*queue*/) override {}
  void train(const LossStep& /*step*/) override {}
};

// The visits of a run, in the order of their steps.
std::vector<ChunkVisit> visits_of(const LoopSettings& settings,
                                  const std::vector<uint64_t>& chunks) {
  Log log;
  Plan plan{.settings = settings, .hidden_size = 1, .chunk_steps = chunks};
  plan.tables.push_back({kInputTable, Matrix<float>(1, 1)});
  plan.make_learner = [&](auto /*tables*/) {
    return Learner{std::make_unique<Visitor>(log), std::make_unique<NoLoss>()};
  };
  Model model;
  run_training(model, std::move(plan), {.threads = 16});
  std::sort(log.visits.begin(), log.visits.end(),
            [](const ChunkVisit& a, const ChunkVisit& b) { return a.first_step < b.first_step; });
  return log.visits;
}

}  // namespace

TEST_CASE("an epoch visits each chunk once, on more threads than chunks and past 2^32 steps") {
  const std::vector<uint64_t> chunks{uint64_t{5} << 32, 1, 1};
  for (const bool deterministic : {false, true}) {
    const auto visits = visits_of({.epochs = 4, .deterministic = deterministic}, chunks);
    std::vector<int> counts(4 * chunks.size());
    uint64_t step = 0;
    for (const ChunkVisit& visit : visits) {
      CHECK(visit.first_step == std::exchange(step, step + chunks[visit.chunk]));
      ++counts.at(visit.epoch * chunks.size() + visit.chunk);
    }
    CHECK(counts == std::vector(counts.size(), 1));
  }
}

}  // namespace wordkiln
