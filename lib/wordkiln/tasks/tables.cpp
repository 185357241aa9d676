#include "wordkiln/tasks/tables.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/base/random.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/model/weight_table.h"
#include "wordkiln/train/cluster.h"
#include "wordkiln/train/trainer.h"

namespace wordkiln {

void require_memory_for(size_t rows, size_t cols, const Options& options, std::string_view cure) {
  constexpr double kGigabyte = 1e9;
  const bool decays = options.l1 > 0 || options.l2 > 0;
  const size_t row_bytes =
      Matrix<float>::stride_for(cols) * sizeof(float) + (decays ? sizeof(uint64_t) : 0);
  const size_t copies = table_copies(options);
  const double needed = static_cast<double>(copies * rows) * static_cast<double>(row_bytes);
  const auto usable = static_cast<double>(usable_memory());
  if (needed <= usable) return;
  throw Error(
      "the model's {} rows of {} weights{} need {:.2f} GB of memory, and there is {:.2f} GB; {}",
      rows, cols, copies > 1 ? fmt::format(", held {} times for `valid` or MPI,", copies) : "",
      needed / kGigabyte, usable / kGigabyte, cure);
}

void randomise(MatrixView<float> weights, float radius, uint64_t seed, uint64_t stream) {
  Random random(Random::mix(seed) + 1, stream);
  for (size_t id = 0; id < weights.rows; ++id) {
    for (float& weight : weights.row(id)) weight = random.symmetric(radius);
  }
}

std::optional<Model> load_initial_model(const Options& options) {
  if (options.init.empty()) return std::nullopt;
  return with_float_tables(load_model(options.init));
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

Share cluster_share() {
  return {cluster().rank(), cluster().size(),
          [](const std::string& bytes) { return cluster().gather(bytes); }};
}

Plan plan_over(const Corpus& corpus) {
  Plan plan;
  plan.chunk_steps = corpus.all_chunk_words;
  plan.input_hash = corpus.hash;
  plan.held_chunks.resize(plan.chunk_steps.size());
  for (const Corpus::Chunk& chunk : corpus.chunks) plan.held_chunks[chunk.index] = true;
  return plan;
}

}  // namespace wordkiln
