#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "wordkiln/base/matrix.h"
#include "wordkiln/losses/noise.h"
#include "wordkiln/text/block.h"

namespace wordkiln {

// What inference needs of a doc2vec model, apart from its tables.
struct InferenceSettings {
  std::vector<uint32_t> keep;  // from `keep_thresholds`
  std::optional<Noise> noise;  // under negative sampling
  size_t negatives = 0;
  float score_offset = 0;
  IdGroups paths;  // under hsigmoid
  size_t radius = 0;
  bool shrinks = true;  // whether each word draws a radius up to that
};

struct InferenceTables {
  MatrixView<const float> words;  // only under dm
  MatrixView<const float> output;
  MatrixView<const float> nodes;
};

struct InferenceRun {
  size_t epochs;
  double first_rate;  // it falls linearly
  double last_rate;
  uint64_t seed;
};

// Trains a vector for a text while all other weights stay fixed. It starts from zero, and depends
// on nothing but the arguments.
void infer_document(const InferenceSettings& settings, const InferenceTables& tables,
                    const InferenceRun& run, std::span<const uint32_t> words, std::span<float> out);

// The multiple of the run's rate for a document, of whose words subsampling keeps so many.
float document_rate(double kept_words);
double expected_kept(std::span<const uint32_t> words, std::span<const uint32_t> keep);

}  // namespace wordkiln
