#pragma once

#include <string>

#include "wordkiln/base/progress.h"
#include "wordkiln/io/descriptor.h"
#include "wordkiln/options/options.h"

namespace wordkiln {

// The input, split into a part to train on and a part to score on. Both are unnamed temporary
// files, so nothing outlives the process.
class Holdout {
 public:
  // Reads `options.input` once. Throws Error if it has too few records to spare any.
  Holdout(const Options& options, Progress& progress);

  // `options`, changed to read the training part.
  Options without_held(Options options) const;
  // `options`, changed to read both parts if the input was a pipe and cannot be read again.
  Options with_held(Options options) const;

  std::string held_path() const;
  const InputOptions& reading() const { return reading_; }

 private:
  Descriptor kept_;
  Descriptor held_;
  InputOptions reading_;
  bool rereadable_ = true;
};

}  // namespace wordkiln
