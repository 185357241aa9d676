#include <algorithm>
#include <atomic>

#include "wordkiln/base/threads.h"
#include "wordkiln/optim/shared_rows.h"
#include "wordkiln/train/runner.h"

namespace wordkiln {
namespace {

constexpr size_t kLongestWait = 64;
// Copies that merge less often than this in a run would drift apart.
constexpr size_t kFewestMerges = 32;
// Chunks that are trained at once see little of each other's changes, and their rates are out of
// order. That costs accuracy unless they are a small part of the run: so many for each worker.
constexpr size_t kFewestVisits = 32;

// How many of its chunks a thread may keep a copy of a row for, or 0 if none. A copy decays only
// when it is merged, so that wait may hold back only a small share of the weights' size.
size_t longest_wait(const RunSetup& setup, size_t threads) {
  if (threads == 1) return 0;
  const std::vector<uint64_t>& steps = setup.plan.chunk_steps;
  const uint64_t chunk = *std::max_element(steps.begin(), steps.end());
  const Schedule& schedule = setup.schedule;
  const auto decays_less = [&](uint64_t span, double share) {
    const Decay most = schedule.decay_since(0, schedule.totals(span));
    return most.scale > 1 - share && most.threshold < share / 10;
  };
  for (size_t wait = kLongestWait; wait > 1; wait /= 2) {
    const uint64_t span = wait * threads * chunk;
    if (span * kFewestMerges <= schedule.last_step() && decays_less(span, 0.01)) return wait;
  }
  // Copies also keep many threads from overshooting, which is worth decay in coarser steps.
  return decays_less(chunk, 0.1) ? 1 : 0;
}

size_t useful_workers(const RunSetup& setup) {
  const std::vector<uint64_t>& steps = setup.plan.chunk_steps;
  const size_t visits = setup.schedule.last_step() / std::ranges::max(steps);
  return std::min({setup.threads, steps.size(), std::max<size_t>(visits / kFewestVisits, 2)});
}

class LockFreeRunner final : public Runner {
 public:
  explicit LockFreeRunner(const RunSetup& setup) : setup_(setup), workers_(useful_workers(setup)) {}

  size_t run(std::span<const ChunkVisit> visits, RunObserver& observer) override {
    std::atomic<size_t> next = 0;
    std::atomic<bool> failed = false;
    run_threads(std::min(workers_.size(), visits.size()), [&](size_t thread) {
      try {
        auto& [access, worker] = worker_of(thread);
        for (size_t index = next++; index < visits.size(); index = next++) {
          const LossTotal loss = worker.train(visits[index]);
          for (SharedRows& rows : access) rows.hot_rows().merge_due_rows();
          observer.chunk_done(visits[index], loss);
          if (failed || observer.wants_pause()) break;
        }
        for (SharedRows& rows : access) rows.hot_rows().merge_all_rows();
      } catch (...) {
        failed = true;
        throw;
      }
    });
    return std::min<size_t>(next, visits.size());
  }

 private:
  // Each thread makes its own, so that no two workers' buffers share a cache line.
  EquippedWorker<SharedRows>& worker_of(size_t thread) {
    if (!workers_[thread]) {
      std::vector<SharedRows> access;
      access.reserve(setup_.tables.size());
      const size_t wait = longest_wait(setup_, workers_.size());
      for (size_t t = 0; t < setup_.tables.size(); ++t) {
        const Table& table = setup_.plan.tables[t];
        const HotRowPlan hot{table.first_hot_row, wait > 0 ? table.hot_rows : 0, wait};
        access.emplace_back(setup_.tables[t].sgd, setup_.tables[t].touched, hot);
      }
      workers_[thread] = std::make_unique<EquippedWorker<SharedRows>>(setup_, std::move(access));
    }
    return *workers_[thread];
  }

  RunSetup setup_;
  std::vector<std::unique_ptr<EquippedWorker<SharedRows>>> workers_;
};

}  // namespace

std::unique_ptr<Runner> make_lock_free_runner(const RunSetup& setup) {
  return std::make_unique<LockFreeRunner>(setup);
}

}  // namespace wordkiln
