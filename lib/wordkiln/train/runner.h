#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "wordkiln/base/cluster.h"
#include "wordkiln/optim/sparse_sgd.h"
#include "wordkiln/train/plan.h"
#include "wordkiln/train/worker.h"

namespace wordkiln {

// A table in training, with its updater.
struct LiveTable {
  SparseSgd<float> sgd;
  // Empty, or a flag for each row that training sets when it may have changed the row.
  std::span<uint8_t> touched;
};

// What every runner works on.
struct RunSetup {
  const Plan& plan;
  std::vector<LiveTable> tables;
  const Schedule& schedule;
  uint64_t seed;
  size_t threads;
  bool deterministic;
};

// How a runner reports back. Any of its threads may call this.
class RunObserver {
 public:
  virtual void chunk_done(const ChunkVisit& visit, LossTotal loss) = 0;
  virtual bool wants_pause() const = 0;

 protected:
  ~RunObserver() = default;
};

// A way to spread chunks over workers.
class Runner {
 public:
  virtual ~Runner() = default;

  // Trains on the first of `visits`, at least one, until the observer wants a pause or none is
  // left. Returns how many it took; no worker is running then.
  virtual size_t run(std::span<const ChunkVisit> visits, RunObserver& observer) = 0;
};

// More could use more threads, but would see less of each other's work. Results depend on it.
inline constexpr size_t kMostDeterministicWorkers = 8;

// Threads update the shared tables as they go, without locks.
std::unique_ptr<Runner> make_lock_free_runner(const RunSetup& setup);
// A fixed number of workers train on private copies, which are merged in rounds. The result is
// the same on any number of threads.
std::unique_ptr<Runner> make_deterministic_runner(const RunSetup& setup);
inline std::unique_ptr<Runner> make_local_runner(const RunSetup& setup) {
  return setup.deterministic ? make_deterministic_runner(setup) : make_lock_free_runner(setup);
}
// Each rank trains its own chunks on its own copy of the tables, and they exchange rows in rounds.
std::unique_ptr<Runner> make_cluster_runner(const RunSetup& setup, Cluster& ranks);

// A worker with its own access to each table.
template <class Access>
struct EquippedWorker {
  EquippedWorker(const RunSetup& setup, std::vector<Access> table_access)
      : access(std::move(table_access)),
        worker(make_learner(setup.plan), setup.plan.hidden_size, setup.schedule, setup.seed) {}

  std::vector<Access> access;
  Worker worker;

 private:
  Learner make_learner(const Plan& plan) {
    std::vector<RowAccess*> pointers;
    for (Access& table : access) pointers.push_back(&table);
    return plan.make_learner(pointers);
  }
};

}  // namespace wordkiln
