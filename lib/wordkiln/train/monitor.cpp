#include "wordkiln/train/monitor.h"

#include <cmath>

#include "wordkiln/base/error.h"

namespace wordkiln {

Monitor::Monitor(const Plan& plan, uint64_t total_steps, const Context& context)
    : plan_(plan), total_steps_(total_steps), context_(context) {
  restart_checkpoint_clock();
}

void Monitor::start_epoch(size_t epoch, uint64_t step, LossTotal loss) {
  stage_ = fmt::format("epoch {}/{}", epoch + 1, plan_.settings.epochs);
  step_ = step;
  epoch_loss_ = loss;
}

void Monitor::restart_checkpoint_clock() {
  const std::chrono::duration<double> interval(plan_.settings.checkpoint_every.seconds);
  if (interval.count() == 0 || plan_.settings.checkpoint.empty()) return;
  next_checkpoint_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(interval);
}

void Monitor::chunk_done(const ChunkVisit& visit, LossTotal loss) {
  if (!std::isfinite(loss.loss)) throw_diverged(plan_.settings);
  const std::lock_guard lock(mutex_);
  epoch_loss_ += loss;
  step_ += plan_.chunk_steps[visit.chunk];
  steps_done_here_ += plan_.chunk_steps[visit.chunk];
  context_.update({stage_, static_cast<double>(step_) / static_cast<double>(total_steps_),
                   steps_done_here_, plan_.step_unit, epoch_loss_.mean()});
}

void throw_diverged(const LoopSettings& settings) {
  throw Error("training diverged at lr {}, and no model was written; lower $lr",
              settings.learning_rate);
}

}  // namespace wordkiln
