#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "wordkiln/encoders/mean_of_rows.h"
#include "wordkiln/kind/kind.h"
#include "wordkiln/text/examples.h"

namespace wordkiln {

// Labelled records as fastText's features. It is read once, however many models are trained on it.
struct FastTextData {
  // The model's words, labels, list of buckets, and the options that say what its features are.
  Model untrained;
  size_t input_rows = 0;
  InitialModel initial;

  std::unique_ptr<const Examples> examples;
  std::vector<MeanEncoding::Term> terms;
  std::vector<uint32_t> labels;
  float mean_terms = 1;
  uint64_t hash = 0;
};

// Whether a bucket stands for the same n-grams in both.
bool hashes_alike(const Model& first, const Model& second);

// Only the buckets that the input or `init` uses get a row.
FastTextData read_fasttext_data(const RecordSource& input, const InitialModel& initial,
                                const Options& options, const Context& context);

// Reads the input with the features that `model` has already. It becomes `initial`.
FastTextData read_fasttext_data_for(const Model& model, const RecordSource& input,
                                    const Options& options, const Context& context);

}  // namespace wordkiln
