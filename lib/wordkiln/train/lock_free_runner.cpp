#include <algorithm>
#include <atomic>

#include "wordkiln/base/threads.h"
#include "wordkiln/optim/shared_rows.h"
#include "wordkiln/train/runner.h"

namespace wordkiln {
namespace {

// A thread's copies of hot rows decay once a chunk. That will do only if a chunk's decay is slight.
bool copies_are_safe(const RunSetup& setup) {
  const std::vector<uint64_t>& steps = setup.plan.chunk_steps;
  const Schedule& schedule = setup.schedule;
  const Decay most =
      schedule.decay_since(0, schedule.totals(*std::max_element(steps.begin(), steps.end())));
  return most.scale > 0.99 && most.threshold < 1e-3;
}

class LockFreeRunner final : public Runner {
 public:
  explicit LockFreeRunner(const RunSetup& setup)
      : setup_(setup), workers_(std::min(setup.threads, setup.plan.chunk_steps.size())) {}

  size_t run(std::span<const ChunkVisit> visits, RunObserver& observer) override {
    std::atomic<size_t> next = 0;
    std::atomic<bool> failed = false;
    run_threads(std::min(workers_.size(), visits.size()), [&](size_t thread) {
      try {
        auto& [access, worker] = worker_of(thread);
        for (size_t index = next++; index < visits.size(); index = next++) {
          const LossTotal loss = worker.train(visits[index]);
          for (SharedRows& rows : access) rows.write_back();
          observer.chunk_done(visits[index], loss);
          if (failed || observer.wants_pause()) break;
        }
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
      const bool copies = workers_.size() > 1 && copies_are_safe(setup_);
      for (size_t t = 0; t < setup_.tables.size(); ++t) {
        const size_t hot_rows = copies ? setup_.plan.tables[t].hot_rows : 0;
        access.emplace_back(setup_.tables[t].sgd, setup_.tables[t].touched, hot_rows);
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
