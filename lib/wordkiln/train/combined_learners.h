#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "wordkiln/train/plan.h"

// Learners that are made of others.
namespace wordkiln {

using MakeLearner = decltype(Plan::make_learner);

// Makes an epoch visit each of the plan's chunks once for each of these learners. That minimises
// the sum of their losses, and leaves each the blocks that suit it.
void take_turns(std::vector<MakeLearner> makers, Plan& plan);

// The sum of the losses of all of a run's targets. It must outlive the run.
class LossSum {
 public:
  // Call it once the plan has its learners.
  void watch(Plan& plan);
  // Exact for a short run; beyond that, each block that is measured stands for those near it.
  double estimate() const;

 private:
  std::mutex mutex_;
  std::deque<double> sums_;  // one for each worker
};

}  // namespace wordkiln
