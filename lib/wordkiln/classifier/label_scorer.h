#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "wordkiln/model/model.h"
#include "wordkiln/text/block.h"

namespace wordkiln {

// Raw scores, in no order. Higher is likelier; Calibration turns them into probabilities.
struct LabelScores {
  std::vector<uint32_t> labels;
  std::vector<float> values;
};

// A classifier's head: from a feature vector to scores. It keeps scratch space, so each thread
// needs its own; the model must outlive it. Vectors are the one group that `Featurizer::weigh`
// gave.
class LabelScorer {
 public:
  virtual ~LabelScorer() = default;

  virtual std::unique_ptr<LabelScorer> clone() const = 0;
  // Scores every label or, in a label tree, those that a beam search reaches: `wanted` at least.
  virtual void score(const IdGroups& vector, size_t wanted, LabelScores& scores) = 0;
  // The weighted sum of the features' rows; in a label tree, those of the root.
  virtual std::span<const float> embed(const IdGroups& vector) = 0;
  // What a value of 1 for `feature` adds to the logits that decide for `label`.
  virtual float weight(uint32_t feature, uint32_t label) = 0;
};

std::unique_ptr<LabelScorer> make_label_scorer(const Model& model);

}  // namespace wordkiln
