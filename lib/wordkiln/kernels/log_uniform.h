#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace wordkiln {

// Zipf's law over classes that are numbered in descending order of frequency.
class LogUniform {
 public:
  explicit LogUniform(size_t classes);

  size_t classes() const { return classes_; }
  double probability(int64_t id) const;
  // The class that 64 random bits choose.
  int64_t draw(uint64_t bits) const;

 private:
  size_t classes_;
  double log_range_;
};

enum class Sampling { unique, with_replacement };

// The negative classes that a batch shares.
struct Negatives {
  LogUniform distribution;
  Sampling mode = Sampling::unique;
  std::vector<int64_t> ids;  // in order of first appearance
  uint64_t draws = 0;        // repeats included

  // Q: how often such a sample is expected to hold class `id`.
  double expected_count(int64_t id) const;
};

// `generator` gives 64 random bits a call.
Negatives draw_negatives_with(const std::function<uint64_t()>& generator, size_t classes,
                              size_t count, Sampling mode);

// The same, advancing the caller's generator and not a copy of it.
template <class Generator>
Negatives draw_negatives(Generator& generator, size_t classes, size_t count,
                         Sampling mode = Sampling::unique) {
  return draw_negatives_with(std::ref(generator), classes, count, mode);
}

}  // namespace wordkiln
