#pragma once

#include <map>
#include <string>
#include <vector>

#include "wordkiln/model/tensor.h"
#include "wordkiln/options/options.h"
#include "wordkiln/text/vocabulary.h"

namespace wordkiln {

// The tables that nearly every model has. Row i of the input table belongs to words[i].
inline constexpr const char* kInputTable = "input";
inline constexpr const char* kOutputTable = "output";

struct Score {
  std::string file;
  std::string metric;  // as `eval --json` names it
  double value = 0;
};

struct EpochRecord {
  size_t epoch = 0;  // from 1
  double loss = 0;   // the mean training loss of a target
  std::vector<Score> validation;
};

// Everything that a model file holds, whatever the kind of model or the file's format.
struct Model {
  Options options;
  Vocabulary words;
  Vocabulary labels;
  std::map<std::string, Tensor> tensors;
  // Small named values, such as the version that trained the model and a hash of its input.
  std::map<std::string, std::string> facts;
  std::vector<EpochRecord> history;
  double progress = 1;  // below 1 for a checkpoint

  // Throws Error if there is no such tensor.
  const Tensor& tensor(const std::string& name) const;
};

}  // namespace wordkiln
