#include "wordkiln/kind/tables.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/base/random.h"

namespace wordkiln {

void randomise(MatrixView<float> weights, float radius, uint64_t seed, uint64_t stream,
               const Context& context) {
  Random random(Random::mix(seed) + 1, stream);
  for (size_t id = 0; id < weights.rows; ++id) {
    context.check_stop();
    for (float& weight : weights.row(id)) weight = random.symmetric(radius);
  }
}

void copy_known_rows(const Vocabulary& old_names, MatrixView<const float> old_rows,
                     const Vocabulary& names, MatrixView<float> rows) {
  if (old_rows.cols != rows.cols) {
    throw Error("init: its rows have {} values, and this model's have {}; set $dim to match",
                old_rows.cols, rows.cols);
  }
  for (size_t old_id = 0; old_id < std::min(old_names.size(), old_rows.rows); ++old_id) {
    const uint32_t id = names.find(old_names[old_id]);
    if (id != Vocabulary::kAbsent) std::copy_n(old_rows[old_id], rows.cols, rows[id]);
  }
}

}  // namespace wordkiln
