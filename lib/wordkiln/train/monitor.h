#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include "wordkiln/base/context.h"
#include "wordkiln/train/runner.h"

namespace wordkiln {

// Watches a run: adds up its loss, shows its progress and says when a checkpoint is due.
class Monitor final : public RunObserver {
 public:
  Monitor(const Plan& plan, uint64_t total_steps, const Context& context);

  // `loss` is that of the part of the epoch that is done already.
  void start_epoch(size_t epoch, uint64_t step, LossTotal loss);
  LossTotal epoch_loss() const { return epoch_loss_; }

  bool checkpoint_is_due() const { return Clock::now() >= next_checkpoint_; }
  void restart_checkpoint_clock();

  // Throws Error if the loss is not finite.
  void chunk_done(const ChunkVisit& visit, LossTotal loss) override;
  bool wants_pause() const override { return context_.stop_requested() || checkpoint_is_due(); }

 private:
  using Clock = std::chrono::steady_clock;

  const Plan& plan_;
  uint64_t total_steps_;
  const Context& context_;
  Clock::time_point next_checkpoint_ = Clock::time_point::max();

  std::mutex mutex_;
  std::string stage_;
  uint64_t step_ = 0;
  uint64_t steps_done_here_ = 0;
  LossTotal epoch_loss_;
};

[[noreturn]] void throw_diverged(const LoopSettings& settings);

}  // namespace wordkiln
