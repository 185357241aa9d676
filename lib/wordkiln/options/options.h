#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wordkiln/base/input_options.h"
#include "wordkiln/options/choices.h"

namespace wordkiln {

// Everything that a training run can be told. option_list.cpp names and explains each field. The
// values here are skip-gram's defaults; each kind changes those that it needs to.
struct Options {
  std::vector<std::string> input;
  std::string output;
  std::vector<std::string> valid;
  InputOptions reading;

  std::string model = "skipgram";
  LossKind loss = LossKind::negative_sampling;
  std::string tree = "huffman";
  size_t dim = 100;
  size_t window = 5;
  size_t negatives = 5;
  double noise_exponent = 0.75;
  bool position_weights = false;
  WordVectorKind word_vectors = WordVectorKind::input;
  size_t hidden = 0;
  HeadKind head = HeadKind::automatic;
  BinaryLoss binary_loss = BinaryLoss::automatic;
  FeatureWeights feature_weights = FeatureWeights::idf;
  ClassWeight class_weight = ClassWeight::none;
  Compatibility compatible = Compatibility::none;

  TokenizerKind tokenizer = TokenizerKind::whitespace;
  bool phrases = false;
  LengthRange char_ngrams;
  size_t word_ngrams = 1;
  size_t buckets = 2'000'000;
  uint64_t min_count = 5;
  uint64_t min_label_count = 1;
  size_t max_vocab = 10'000'000;
  size_t max_features = 10'000'000;
  double subsample = 1e-4;

  size_t epochs = 5;
  double lr = 0.05;
  double l1 = 0;
  double l2 = 0;
  double dropout = 0;
  uint64_t seed = 1;
  size_t threads = 0;
  bool deterministic = false;

  Interval checkpoint_every;
  bool resume = false;
  std::string init;
  std::string pretrained;
  double pretrained_weight = 0;
  std::string temp_dir;

  DocMode doc_mode = DocMode::dbow;
  bool hold_out_last = false;
  std::string valid_task;
};

}  // namespace wordkiln
