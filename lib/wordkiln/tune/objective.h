#pragma once

#include <string>
#include <vector>

#include "wordkiln/eval/test_set.h"

namespace wordkiln {

// The one figure by which trials are compared: a metric's mean over the test files that have it.
class Objective {
 public:
  // An empty `metric` stands for the first of each file.
  Objective(std::vector<TestFile> files, std::string metric);

  // Throws UsageError, listing the metrics that there are, if no file has this one; or if a cost
  // would be averaged with a merit.
  double score(const Model& model, const Context& context);
  // These are known once a model has been scored.
  const std::string& name() const { return name_; }
  bool is_better(double score, double other) const;
  // The standard error of a score that is a share of the records or steps, or a correlation; or
  // else 0.
  double chance_error(double score) const;

 private:
  std::vector<TestFile> files_;
  std::string metric_;
  std::string name_;
  bool is_cost_ = false;
  uint64_t cases_ = 0;
};

}  // namespace wordkiln
