#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "wordkiln/filter/step.h"

namespace wordkiln {

// What the steps have made of one record: the place of the step that rejected it, or the number of
// steps if none has, and then each step's numbers. A row of floats can be stored as it is.
using Verdict = std::span<float>;

// A run's steps, and their places in a verdict.
class Steps {
 public:
  void add(Step step) {
    starts_.push_back(starts_.back() + step.width());
    steps_.push_back(std::move(step));
  }

  size_t size() const { return steps_.size(); }
  const Step& operator[](size_t step) const { return steps_[step]; }
  auto begin() const { return steps_.begin(); }
  auto end() const { return steps_.end(); }

  size_t verdict_size() const { return starts_.back(); }
  void clear(Verdict verdict) const {
    std::fill(verdict.begin(), verdict.end(), NAN);
    verdict[0] = static_cast<float>(size());
  }
  static void reject(Verdict verdict, size_t step) { verdict[0] = static_cast<float>(step); }
  static size_t rejected_by(Verdict verdict) { return static_cast<size_t>(verdict[0]); }
  static bool reaches(Verdict verdict, size_t step) { return rejected_by(verdict) >= step; }
  bool is_kept(Verdict verdict) const { return reaches(verdict, size()); }

  std::span<float> numbers(Verdict verdict, size_t step) const {
    return verdict.subspan(starts_[step], starts_[step + 1] - starts_[step]);
  }
  float score(Verdict verdict, size_t step) const { return verdict[starts_[step]]; }
  uint32_t merit(Verdict verdict, size_t step) const {
    return steps_[step].merit(score(verdict, step));
  }

 private:
  std::vector<Step> steps_;
  std::vector<size_t> starts_{1};
};

}  // namespace wordkiln
