#include "wordkiln/embedding/learners.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "wordkiln/embedding/names.h"
#include "wordkiln/kernels/scalar.h"

namespace wordkiln {
namespace {

// Beyond so many, CBOW reuses its negatives. That would cost skip-gram a point on analogies.
constexpr size_t kWordsInCache = 10'000;

float lowest_of(std::span<const float> rates) {
  return rates.empty() ? 1 : std::ranges::min(rates);
}

// A node near the root of Huffman's tree parts two large sets of unrelated words, so it has little
// to teach. Those of a learned tree, or of the user's, have much.
size_t idle_top_levels(const Options& options, size_t words) {
  if (options.tree != "huffman") return 0;
  constexpr size_t kWordsUnderNode = 128;
  return std::bit_width(words / (2 * kWordsUnderNode));
}

}  // namespace

double untrained_loss(const Options& options, size_t words, double offset) {
  if (options.loss != LossKind::negative_sampling) return std::log(words);
  return softplus(-offset) + static_cast<double>(options.negatives) * softplus(offset);
}

void set_row_rates(const RowRates& rates, std::span<const double> kept, LearnerSettings& settings) {
  // A rare word learns through its subwords. A higher rate for its own row would drown them.
  if (settings.word_rows.ids.empty()) settings.input_rates = rates.of(kept);
  settings.output_rates = rates.of(uses_of_rows(settings.paths, kept));
  if (settings.paths.ids.empty() || !are_evenly_used(kept)) return;
  // Huffman's tree then sorts by how well connected a node is, and all its levels teach alike.
  settings.trains_whole_paths = true;
  for (std::vector<float>* own : {&settings.input_rates, &settings.output_rates})
    std::ranges::fill(*own, 1.0F);
}

EmbeddingLearners::EmbeddingLearners(const Options& options, std::span<const uint64_t> counts,
                                     LearnerSettings settings)
    : options_(options),
      shape_(safe_block_shape(options, settings.top_share, lowest_of(settings.output_rates),
                              settings.windows.shrinks)),
      untrained_loss_(untrained_loss(options, counts.size(), settings.score_offset)),
      encoding_{std::move(settings.windows), shape_.limits, std::move(settings.word_rows),
                std::move(settings.input_rates)},
      loss_(
          {.kind = options.loss,
           .noise_exponent = options.noise_exponent,
           .negatives = options.negatives,
           .samples = shape_.samples,
           .paths = std::move(settings.paths),
           .rates = std::move(settings.output_rates),
           .score_offset = settings.score_offset,
           .reuses_samples = options.model == kCbow && counts.size() > kWordsInCache,
           .layout = shape_.layout,
           .radius = options.window,
           .top_levels = settings.trains_whole_paths ? 0 : idle_top_levels(options, counts.size())},
          counts) {}

void EmbeddingLearners::add_to(Plan& plan) const {
  plan.hidden_size = options_.dim;
  plan.untrained_loss = untrained_loss_;
  plan.make_learner = [this](std::span<RowAccess* const> tables) {
    return Learner{make_encoder(tables), loss_.make(tables[1])};
  };
}

std::unique_ptr<Encoder> EmbeddingLearners::make_encoder(std::span<RowAccess* const> tables) const {
  RowAccess& input = *tables[0];
  if (shape_.layout == BlockLayout::by_window) return make_skipgram_by_window(encoding_, input);
  if (shape_.layout == BlockLayout::by_target) return make_skipgram_by_target(encoding_, input);
  if (options_.model == kSkipgram) return make_skipgram(encoding_, input);
  if (options_.position_weights) return make_weighted_cbow(encoding_, input, tables[2]);
  return options_.char_ngrams.max > 0 ? make_weighted_cbow(encoding_, input, nullptr)
                                      : make_cbow(encoding_, input);
}

}  // namespace wordkiln
