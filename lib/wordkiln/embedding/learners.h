#pragma once

#include <span>
#include <vector>

#include "wordkiln/embedding/block_shape.h"
#include "wordkiln/embedding/row_rates.h"
#include "wordkiln/losses/loss_factory.h"
#include "wordkiln/train/plan.h"

namespace wordkiln {

// What the workers of an embedding run share, beyond its options.
struct LearnerSettings {
  WindowSettings windows;
  double top_share;                // see `safe_block_shape`
  IdGroups word_rows;              // the input rows of each word; empty without subwords
  IdGroups paths;                  // under hsigmoid
  std::vector<float> input_rates;  // see optim/row_rates.h
  std::vector<float> output_rates;
  float score_offset = 0;
  bool trains_whole_paths = false;
};

// `kept` is how often an epoch uses each word. The settings must have their rows and paths.
void set_row_rates(const RowRates& rates, std::span<const double> kept, LearnerSettings& settings);

// The mean loss of a target before any training.
double untrained_loss(const Options& options, size_t words, double offset);

// Chooses the encoder, the loss and the size of their blocks. It must outlive the learners.
class EmbeddingLearners {
 public:
  // `counts` has an entry for each word.
  EmbeddingLearners(const Options& options, std::span<const uint64_t> counts,
                    LearnerSettings settings);

  size_t output_rows() const { return loss_.output_rows(); }
  // Gives the plan its learners, its hidden size and its untrained loss.
  void add_to(Plan& plan) const;

 private:
  std::unique_ptr<Encoder> make_encoder(std::span<RowAccess* const> tables) const;

  const Options& options_;
  BlockShape shape_;
  double untrained_loss_;
  WindowEncoding encoding_;
  LossFactory loss_;
};

}  // namespace wordkiln
