#include <algorithm>
#include <atomic>

#include "wordkiln/base/threads.h"
#include "wordkiln/optim/shared_rows.h"
#include "wordkiln/train/runner.h"

namespace wordkiln {
namespace {

class LockFreeRunner final : public Runner {
 public:
  explicit LockFreeRunner(const RunSetup& setup)
      : setup_(setup), workers_(std::min(setup.threads, setup.plan.chunk_steps.size())) {}

  size_t run(std::span<const ChunkVisit> visits, RunObserver& observer) override {
    std::atomic<size_t> next = 0;
    std::atomic<bool> failed = false;
    run_threads(std::min(workers_.size(), visits.size()), [&](size_t thread) {
      try {
        Worker& worker = worker_of(thread);
        for (size_t index = next++; index < visits.size(); index = next++) {
          observer.chunk_done(visits[index], worker.train(visits[index]));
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
  Worker& worker_of(size_t thread) {
    if (!workers_[thread]) {
      std::vector<SharedRows> access;
      access.reserve(setup_.tables.size());
      for (const LiveTable& table : setup_.tables) access.emplace_back(table.sgd, table.touched);
      workers_[thread] = std::make_unique<EquippedWorker<SharedRows>>(setup_, std::move(access));
    }
    return workers_[thread]->worker;
  }

  RunSetup setup_;
  std::vector<std::unique_ptr<EquippedWorker<SharedRows>>> workers_;
};

}  // namespace

std::unique_ptr<Runner> make_lock_free_runner(const RunSetup& setup) {
  return std::make_unique<LockFreeRunner>(setup);
}

}  // namespace wordkiln
