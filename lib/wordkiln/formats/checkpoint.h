#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "wordkiln/model/model.h"

namespace wordkiln {

// What a checkpoint holds beside its model, whose tables are then raw: their decay is still owed.
struct TrainerState {
  uint64_t epoch = 0;        // how many are finished
  uint64_t chunks_done = 0;  // in the next one
  uint64_t step = 0;
  uint64_t total_steps = 0;
  double loss_sum = 0;  // of the unfinished epoch
  double loss_targets = 0;
  std::map<std::string, Tensor> stamps;  // by table, for those that decay
  std::map<std::string, Tensor> best;    // the tables of the best epoch, under early stopping
};

// Stores `state` among the model's tensors.
void attach_state(Model& model, const TrainerState& state);
bool has_state(const Model& model);
// Takes the state out again. Throws Error if there is none, or if it does not fit the model.
TrainerState detach_state(Model& model);

// Turns a checkpoint into a model for use, by applying the decay that its tables owe. Any other
// model is left as it is.
void apply_pending_decay(Model& model);

}  // namespace wordkiln
