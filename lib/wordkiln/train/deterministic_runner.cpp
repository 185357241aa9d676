#include <algorithm>

#include "wordkiln/base/denormals.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/optim/cached_rows.h"
#include "wordkiln/optim/shard_merger.h"
#include "wordkiln/train/runner.h"

namespace wordkiln {
namespace {

// Results depend on these. A small corpus needs enough rounds to learn at all.
constexpr size_t kFewestRoundsPerEpoch = 8;
// A longer turn copies and merges fewer rows for each word, but only a large corpus can afford it.
constexpr size_t kLongestTurn = 4;  // chunks
constexpr size_t kFewestLongRoundsPerEpoch = 64;

size_t worker_count(size_t chunks) {
  return std::clamp(chunks / kFewestRoundsPerEpoch, std::min<size_t>(2, chunks),
                    kMostDeterministicWorkers);
}

size_t turn_length(size_t chunks) {
  return std::clamp<size_t>(chunks / kMostDeterministicWorkers / kFewestLongRoundsPerEpoch, 1,
                            kLongestTurn);
}

class DeterministicRunner final : public Runner {
 public:
  explicit DeterministicRunner(const RunSetup& setup)
      : setup_(setup),
        workers_(worker_count(setup.plan.chunk_steps.size())),
        round_size_(workers_.size() * turn_length(setup.plan.chunk_steps.size())),
        mergers_(std::min(setup.threads, kMostDeterministicWorkers)) {
    for (size_t shard = 0; shard < mergers_.size(); ++shard) {
      for (const LiveTable& table : setup.tables) {
        mergers_[shard].emplace_back(table.sgd, table.touched, Shard{shard, mergers_.size()});
      }
    }
  }

  size_t run(std::span<const ChunkVisit> visits, RunObserver& observer) override {
    size_t done = 0;
    do {
      const auto round = visits.subspan(done, std::min(round_size_, visits.size() - done));
      run_round(round, observer);
      done += round.size();
    } while (done < visits.size() && !observer.wants_pause());
    return done;
  }

 private:
  using CachedWorker = EquippedWorker<CachedRows>;

  void run_round(std::span<const ChunkVisit> round, RunObserver& observer) {
    const uint64_t step = round.front().first_step;
    std::vector<LossTotal> losses(round.size());
    const size_t busy = std::min(workers_.size(), round.size());
    parallel_for(busy, setup_.threads, [&](size_t index, size_t /*thread*/) {
      CachedWorker& worker = worker_at(index);
      for (CachedRows& rows : worker.access) rows.start_round(step);
      for (size_t i = index; i < round.size(); i += busy) losses[i] = worker.worker.train(round[i]);
    });
    run_threads(mergers_.size(), [&](size_t shard) {
      [[maybe_unused]] const FlushDenormals flush;  // as the workers did when they caught up
      for (size_t table = 0; table < setup_.tables.size(); ++table) {
        std::vector<const RowSparseMatrix<float>*> copies;
        for (size_t w = 0; w < busy; ++w) copies.push_back(&workers_[w]->access[table].copies());
        mergers_[shard][table].merge(copies, step);
      }
    });
    for (size_t i = 0; i < round.size(); ++i) observer.chunk_done(round[i], losses[i]);
  }

  CachedWorker& worker_at(size_t index) {
    if (!workers_[index]) {
      std::vector<CachedRows> access;
      access.reserve(setup_.tables.size());
      for (const LiveTable& table : setup_.tables) access.emplace_back(table.sgd);
      workers_[index] = std::make_unique<CachedWorker>(setup_, std::move(access));
    }
    return *workers_[index];
  }

  RunSetup setup_;
  std::vector<std::unique_ptr<CachedWorker>> workers_;
  size_t round_size_;
  std::vector<std::vector<ShardMerger>> mergers_;  // for each shard, of each table
};

}  // namespace

std::unique_ptr<Runner> make_deterministic_runner(const RunSetup& setup) {
  return std::make_unique<DeterministicRunner>(setup);
}

}  // namespace wordkiln
