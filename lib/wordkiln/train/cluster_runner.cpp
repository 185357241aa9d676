#include <algorithm>
#include <bit>
#include <deque>
#include <mutex>

#include "wordkiln/train/replica.h"
#include "wordkiln/train/runner.h"

namespace wordkiln {
namespace {

// Long rounds hide the cost of an exchange, and short ones keep the ranks from drifting apart.
constexpr size_t kChunksPerRank = 64;
constexpr size_t kFewestRoundsPerEpoch = 24;
// Tables list their rows by falling frequency. This many are exchanged after every round, twice
// as many after every second round, and so on, which by Zipf's law is after about equal use.
constexpr size_t kRowsEveryRound = 4096;

// Holds a round's loss back until the ranks have pooled theirs.
struct RoundLoss final : RunObserver {
  void chunk_done(const ChunkVisit& /*visit*/, LossTotal loss) override {
    const std::lock_guard lock(mutex);
    total += loss;
  }
  bool wants_pause() const override { return false; }

  std::mutex mutex;
  LossTotal total;
};

class ClusterRunner final : public Runner {
 public:
  ClusterRunner(RunSetup setup, RunnerMaker make_local_runner, Cluster& ranks)
      : plan_(setup.plan),
        ranks_(ranks),
        round_size_(std::clamp(plan_.chunk_steps.size() / kFewestRoundsPerEpoch, ranks.size(),
                               ranks.size() * kChunksPerRank)) {
    for (LiveTable& table : setup.tables) {
      table = replicas_.emplace_back(table.sgd, setup.schedule, ranks).live();
    }
    local_ = make_local_runner(setup);
  }

  size_t run(std::span<const ChunkVisit> visits, RunObserver& observer) override {
    size_t done = 0;
    for (size_t rounds = 1;; ++rounds) {
      const auto round = visits.subspan(done, std::min(round_size_, visits.size() - done));
      done += round.size();
      train_own_part(round, observer);
      const bool last = ranks_.any(observer.wants_pause()) || done == visits.size();
      const size_t rows = last ? SIZE_MAX : kRowsEveryRound << std::countr_zero(rounds);
      const uint64_t step = round.back().first_step + plan_.chunk_steps[round.back().chunk];
      for (Replica& replica : replicas_) replica.synchronise(rows, step);
      if (last) return done;
    }
  }

 private:
  void train_own_part(std::span<const ChunkVisit> round, RunObserver& observer) {
    std::vector<ChunkVisit> own;
    for (size_t i = 0; i < round.size(); ++i) {
      const bool held = plan_.held_chunks.empty() ? i % ranks_.size() == ranks_.rank()
                                                  : plan_.held_chunks[round[i].chunk];
      if (held) own.push_back(round[i]);
    }
    RoundLoss own_loss;
    if (!own.empty()) local_->run(own, own_loss);
    LossTotal loss;
    for (const LossTotal& part : ranks_.gather_values(own_loss.total)) loss += part;
    for (const ChunkVisit& visit : round) observer.chunk_done(visit, std::exchange(loss, {}));
  }

  const Plan& plan_;
  Cluster& ranks_;
  size_t round_size_;
  std::deque<Replica> replicas_;
  std::unique_ptr<Runner> local_;
};

}  // namespace

std::unique_ptr<Runner> make_cluster_runner(const RunSetup& setup, RunnerMaker make_local_runner,
                                            Cluster& ranks) {
  return std::make_unique<ClusterRunner>(setup, make_local_runner, ranks);
}

}  // namespace wordkiln
