#pragma once

#include <memory>
#include <optional>

#include "wordkiln/kind/kind.h"
#include "wordkiln/text/examples.h"
#include "wordkiln/text/features.h"

namespace wordkiln {

// With more labels than this, a weight for each feature and label is too much.
inline constexpr size_t kMostFlatLabels = 1024;

// The `dim` of a low-rank head, unless the user gives one.
size_t default_dim(size_t labels);

// A classifier's or a regressor's input, read and encoded once for all of its trials.
struct ClassifierData {
  Model untrained;  // the labels, the features, and the options that those were made with
  InitialModel initial;
  std::unique_ptr<const FeatureSpace> space;
  std::unique_ptr<const Examples> examples;
  uint64_t hash = 0;
  double score_origin = 0;  // see LabelledText
  bool single_label = true;
  bool needs_tree = false;
  bool fits_flat_too = false;  // a linear head is then tried beside the tree
  bool has_long_texts = false;
  double features_per_example = 0;

  size_t labels() const { return untrained.labels.size(); }
  bool has_shares() const { return examples->targets() == Targets::shares; }
  // In a record. Each one is then needed, and none is dropped out.
  bool has_few_features() const { return features_per_example < 10; }
  // Whether trials are to choose the `pretrained_weight` of these resolved options.
  bool leaves_weight_open(const Options& options) const {
    return !space->pooled_ids().empty() && options.pretrained_weight <= 0;
  }
  // `options` with the features' options as they were chosen, and with what `init` dictates.
  Options resolve(Options options) const;
};

ClassifierData read_classifier_data(const RecordSource& input, const InitialModel& initial,
                                    const Options& options, const Context& context);

}  // namespace wordkiln
