#include <algorithm>

#include "wordkiln/base/denormals.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/optim/cached_rows.h"
#include "wordkiln/optim/combined_change.h"
#include "wordkiln/train/runner.h"

namespace wordkiln {
namespace {

// Results depend on these two. More workers could use more threads, but would see less of each
// other's work, and a small corpus needs enough rounds to learn at all.
constexpr size_t kMostWorkers = 8;
constexpr size_t kFewestRoundsPerEpoch = 8;

// How many rows ahead of the merge to request.
constexpr size_t kLookAhead = 8;

class DeterministicRunner final : public Runner {
 public:
  explicit DeterministicRunner(const RunSetup& setup)
      : setup_(setup),
        workers_(std::clamp<size_t>(setup.plan.chunk_steps.size() / kFewestRoundsPerEpoch,
                                    std::min<size_t>(2, setup.plan.chunk_steps.size()),
                                    kMostWorkers)) {}

  size_t run(std::span<const ChunkVisit> visits, RunObserver& observer) override {
    size_t done = 0;
    do {
      const auto round = visits.subspan(done, std::min(workers_.size(), visits.size() - done));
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
    parallel_for(round.size(), setup_.threads, [&](size_t index, size_t /*thread*/) {
      CachedWorker& worker = worker_at(index);
      for (CachedRows& rows : worker.access) rows.start_round(step);
      losses[index] = worker.worker.train(round[index]);
    });
    const size_t shards = std::min(setup_.threads, kMostWorkers);
    run_threads(shards, [&](size_t thread) {
      [[maybe_unused]] const FlushDenormals flush;  // as the workers did when they caught up
      for (size_t table = 0; table < setup_.tables.size(); ++table) {
        merge(table, round.size(), {thread, shards}, step);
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

  // The workers' copies of each of a shard's rows, in worker order.
  struct Copies {
    std::vector<uint32_t> ids;
    std::vector<size_t> offsets{0};
    std::vector<const float*> rows;
  };

  Copies gather(size_t table, size_t workers, Shard shard) const {
    std::vector<const RowIndex*> indexes;
    std::vector<MatrixView<const float>> slots;
    Copies copies;
    for (size_t w = 0; w < workers; ++w) {
      const RowSparseMatrix<float>& cache = workers_[w]->access[table].copies();
      indexes.push_back(&cache.index());
      slots.push_back(cache.slots());
    }
    for (size_t first = 0; first < workers; ++first) {
      for (const uint32_t id : indexes[first]->rows()) {
        if (!shard.owns(id)) continue;
        const auto holds = [&](size_t w) { return indexes[w]->slot_of(id) < slots[w].rows; };
        size_t w = 0;
        while (!holds(w)) ++w;
        if (w < first) continue;  // gathered when that worker's rows were
        for (; w < workers; ++w) {
          if (holds(w)) copies.rows.push_back(slots[w][indexes[w]->slot_of(id)]);
        }
        copies.ids.push_back(id);
        copies.offsets.push_back(copies.rows.size());
      }
    }
    return copies;
  }

  void merge(size_t table, size_t workers, Shard shard, uint64_t step) const {
    const LiveTable& live = setup_.tables[table];
    const MatrixView<float> shared = live.sgd.weights();
    const Copies copies = gather(table, workers, shard);
    live.sgd.catch_up(copies.ids, step);

    CombinedChange combined(shared.cols);
    PrefetchQueue queue;
    for (size_t k = 0; k < copies.ids.size(); ++k) {
      if (const size_t ahead = k + kLookAhead; ahead < copies.ids.size()) {
        queue.push(shared[copies.ids[ahead]], shared.cols * sizeof(float));
        for (size_t e = copies.offsets[ahead]; e < copies.offsets[ahead + 1]; ++e) {
          queue.push(copies.rows[e], shared.cols * sizeof(float));
        }
        queue.issue_rest();
      }
      float* row = shared[copies.ids[k]];
      if (!live.touched.empty()) live.touched[copies.ids[k]] = 1;
      const size_t begin = copies.offsets[k];
      const size_t end = copies.offsets[k + 1];
      if (end - begin == 1) {
        std::copy_n(copies.rows[begin], shared.cols, row);
        continue;
      }
      for (size_t e = begin; e < end; ++e) combined.add_difference(copies.rows[e], row);
      combined.apply_to(row);
    }
  }

  RunSetup setup_;
  std::vector<std::unique_ptr<CachedWorker>> workers_;
};

}  // namespace

std::unique_ptr<Runner> make_deterministic_runner(const RunSetup& setup) {
  return std::make_unique<DeterministicRunner>(setup);
}

}  // namespace wordkiln
