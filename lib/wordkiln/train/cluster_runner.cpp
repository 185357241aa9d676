#include <algorithm>
#include <bit>
#include <chrono>
#include <deque>
#include <mutex>

#include "wordkiln/train/replica.h"
#include "wordkiln/train/runner.h"

namespace wordkiln {
namespace {

// Long rounds hide the cost of an exchange, and short ones keep the ranks from drifting apart.
constexpr size_t kChunksPerThread = 64;
constexpr size_t kFewestRoundsPerEpoch = 24;
// Tables list their rows by falling frequency. This many are exchanged after every round, twice
// as many after every second round, and so on, which by Zipf's law is after about equal use.
constexpr size_t kRowsEveryRound = 512;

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

// Where a rank stands, or all of them together.
struct Standing {
  LossTotal loss;
  size_t reached = 0;  // one past the last visit made
  bool wants_pause = false;

  Standing& operator+=(const Standing& other) {
    loss += other.loss;
    reached = std::max(reached, other.reached);
    wants_pause = wants_pause || other.wants_pause;
    return *this;
  }
};

// The visits of a round, over all ranks.
size_t round_size(const RunSetup& setup, Cluster& ranks) {
  const size_t threads = setup.deterministic ? 1 : setup.threads;  // which must then not matter
  size_t all_threads = 0;
  for (const size_t count : ranks.gather_values(threads)) all_threads += count;
  return std::clamp(setup.plan.chunk_steps.size() / kFewestRoundsPerEpoch, ranks.size(),
                    all_threads * kChunksPerThread);
}

class ClusterRunner final : public Runner {
 public:
  ClusterRunner(RunSetup setup, Cluster& ranks)
      : plan_(setup.plan), ranks_(ranks), round_size_(round_size(setup, ranks)) {
    for (LiveTable& table : setup.tables) {
      table = replicas_.emplace_back(table.sgd, setup.schedule, ranks).live();
    }
    local_ = make_local_runner(setup);
  }

  // In a round each rank makes an equal part of its own visits, so that none waits for another.
  // They then stand at different places in the list, and before a pause all join the furthest.
  size_t run(std::span<const ChunkVisit> visits, RunObserver& observer) override {
    const std::vector<size_t> own = own_places(visits);
    const size_t rounds = divide_up(visits.size(), round_size_);
    size_t own_done = 0;
    size_t reported = 0;
    Standing all;
    for (size_t round = 1;; ++round) {
      // A rank with few visits must not drag the step, and so the decay, far ahead of the others.
      const size_t horizon = visits.size() * round / rounds + visits.size() / kFewestRoundsPerEpoch;
      const size_t own_end =
          std::min<size_t>(divide_up(own.size() * round, rounds),
                           std::upper_bound(own.begin(), own.end(), horizon) - own.begin());
      const auto places = std::span(own).first(own_end).subspan(std::exchange(own_done, own_end));
      all += train(visits, places, observer);
      const bool last = all.wants_pause || round == rounds;
      if (last) {
        const auto rest = own.begin() + static_cast<ptrdiff_t>(own_done);
        all += train(visits, {rest, std::lower_bound(rest, own.end(), all.reached)}, observer);
      }
      // One visit is kept back, to carry the loss of the last round.
      for (; reported < all.reached - (last ? 0 : 1); ++reported) {
        observer.chunk_done(visits[reported], std::exchange(all.loss, {}));
      }
      const size_t rows = last ? SIZE_MAX : kRowsEveryRound << std::countr_zero(round);
      synchronise(rows, visits[all.reached - 1]);
      if (last) return all.reached;
    }
  }

 private:
  // Where this rank's visits are in the list.
  std::vector<size_t> own_places(std::span<const ChunkVisit> visits) const {
    std::vector<size_t> places;
    for (size_t i = 0; i < visits.size(); ++i) {
      const bool held = plan_.held_chunks.empty() ? i % ranks_.size() == ranks_.rank()
                                                  : plan_.held_chunks[visits[i].chunk];
      if (held) places.push_back(i);
    }
    return places;
  }

  // Makes the visits at `places`, and waits for the other ranks to make theirs.
  Standing train(std::span<const ChunkVisit> visits, std::span<const size_t> places,
                 const RunObserver& observer) {
    std::vector<ChunkVisit> chosen;
    for (const size_t place : places) chosen.push_back(visits[place]);
    RoundLoss loss;
    if (!chosen.empty()) local_->run(chosen, loss);
    const Standing own{loss.total, places.empty() ? 0 : places.back() + 1, observer.wants_pause()};
    Standing all;
    for (const Standing& rank : ranks_.gather_values(own)) all += rank;
    return all;
  }

  void synchronise(size_t rows, const ChunkVisit& furthest) {
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    const uint64_t step = furthest.first_step + plan_.chunk_steps[furthest.chunk];
    for (Replica& replica : replicas_) replica.synchronise(rows, step);
    ++ranks_.traffic().rounds;
    ranks_.traffic().seconds += std::chrono::duration<double>(Clock::now() - start).count();
  }

  const Plan& plan_;
  Cluster& ranks_;
  size_t round_size_;
  std::deque<Replica> replicas_;
  std::unique_ptr<Runner> local_;
};

}  // namespace

std::unique_ptr<Runner> make_cluster_runner(const RunSetup& setup, Cluster& ranks) {
  return std::make_unique<ClusterRunner>(setup, ranks);
}

}  // namespace wordkiln
