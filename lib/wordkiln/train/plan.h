#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/base/matrix.h"
#include "wordkiln/encoders/encoder.h"
#include "wordkiln/losses/loss.h"
#include "wordkiln/model/model.h"
#include "wordkiln/optim/row_access.h"
#include "wordkiln/train/settings.h"

namespace wordkiln {

// Weights to train. They become the model's tensor of the same name.
struct Table {
  std::string name;
  Matrix<float> weights;
  bool decays = true;  // whether l1 and l2 apply
  // If the rows from `first_hot_row` on are about in order of use: how many of them a chunk uses
  // ten times or more. Each thread trains its own copy of these, and of some multiple of them.
  size_t hot_rows = 0;
  size_t first_hot_row = 0;
};

struct Learner {
  std::unique_ptr<Encoder> encoder;
  std::unique_ptr<Loss> loss;
};

// Scores a model on data that it does not train on.
using Validator = std::function<std::vector<Score>(const Model&, const Context&)>;

// What a kind of model hands to the training loop.
struct Plan {
  LoopSettings settings;
  std::vector<Table> tables;
  size_t hidden_size = 0;
  // How many steps (words or records) each chunk holds. An epoch visits all, in shuffled order.
  std::vector<uint64_t> chunk_steps;
  // Under MPI, which chunks this process holds. Empty if every process holds them all.
  std::vector<bool> held_chunks;
  std::string step_unit = "words";
  uint64_t input_hash = 0;
  // Called once for each worker, with its access to each of `tables`, in their order.
  std::function<Learner(std::span<RowAccess* const> tables)> make_learner;

  // The run's last steps, up to this many, are trained by one thread. Among several, one that the
  // system has held up ends the run with an early chunk's long steps, and nothing follows to undo
  // them.
  uint64_t serial_steps = 0;

  // If not 0, the mean loss of a target before any training. An epoch far above it has diverged.
  double untrained_loss = 0;

  // Optional. Scores the model as it stands after an epoch.
  Validator validate;
  // If not 0, and validation gives a perplexity: training stops after this many epochs without a
  // new lowest, and the model keeps the weights of its best epoch.
  size_t patience = 0;
};

}  // namespace wordkiln
