#include "wordkiln/kind/planning.h"

#include "wordkiln/base/error.h"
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

void add_chunks(const Corpus& corpus, Plan& plan) {
  plan.chunk_steps = corpus.all_chunk_words;
  plan.input_hash = corpus.hash;
  plan.held_chunks.resize(plan.chunk_steps.size());
  for (const Corpus::Chunk& chunk : corpus.chunks) plan.held_chunks[chunk.index] = true;
}

}  // namespace wordkiln
