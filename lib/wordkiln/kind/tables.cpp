#include "wordkiln/kind/tables.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/base/random.h"
#include "wordkiln/train/resume.h"
#include "wordkiln/train/trainer.h"

namespace wordkiln {

Plan start_plan(const Options& options, Validator validate) {
  return {.settings = {.epochs = options.epochs,
                       .learning_rate = options.lr,
                       .l1 = options.l1,
                       .l2 = options.l2,
                       .seed = options.seed,
                       .deterministic = options.deterministic,
                       .checkpoint = checkpoint_path(options),
                       .checkpoint_every = options.checkpoint_every,
                       .resume = options.resume},
          .validate = std::move(validate)};
}

void require_memory_for(size_t rows, size_t cols, const Plan& plan, const Context& context,
                        std::string_view cure) {
  constexpr double kGigabyte = 1e9;
  const bool decays = plan.settings.l1 > 0 || plan.settings.l2 > 0;
  const size_t row_bytes =
      Matrix<float>::stride_for(cols) * sizeof(float) + (decays ? sizeof(uint64_t) : 0);
  const size_t copies = table_copies(plan, context);
  const double needed = static_cast<double>(copies * rows) * static_cast<double>(row_bytes);
  const auto usable = static_cast<double>(usable_memory());
  if (needed <= usable) return;
  throw Error(
      "the model's {} rows of {} weights{} need {:.2f} GB of memory, and there is {:.2f} GB; {}",
      rows, cols, copies > 1 ? fmt::format(", held {} times for `valid` or MPI,", copies) : "",
      needed / kGigabyte, usable / kGigabyte, cure);
}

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

void add_chunks(const Corpus& corpus, Plan& plan) {
  plan.chunk_steps = corpus.all_chunk_words;
  plan.input_hash = corpus.hash;
  plan.held_chunks.resize(plan.chunk_steps.size());
  for (const Corpus::Chunk& chunk : corpus.chunks) plan.held_chunks[chunk.index] = true;
}

}  // namespace wordkiln
