#include "wordkiln/embedding/document_learners.h"

#include <algorithm>

#include "wordkiln/embedding/document_inference.h"
#include "wordkiln/embedding/names.h"

namespace wordkiln {
namespace {

// A document is like a word of skip-gram with a very wide window. Under dm, and under a tree, whose
// root gets every target's term, an example has one target, as in CBOW.
BlockShape shape_for(Options options, DocMode mode, const LearnerSettings& settings) {
  constexpr size_t kWideWindow = 10'000;
  const bool has_one_target = mode == DocMode::dm || options.loss == LossKind::hsigmoid;
  options.model = has_one_target ? kCbow : kSkipgram;
  if (!has_one_target) options.window = kWideWindow;
  return safe_block_shape(options, settings.top_share, std::ranges::min(settings.output_rates),
                          settings.windows.shrinks);
}

}  // namespace

DocumentLearners::DocumentLearners(const Options& options, std::span<const uint64_t> counts,
                                   LearnerSettings settings, DocumentSettings documents)
    : dim_(options.dim),
      shape_(shape_for(options, documents.mode, settings)),
      untrained_loss_(untrained_loss(options, counts.size(), settings.score_offset)),
      encoding_{documents.mode,
                {std::move(settings.windows), shape_.limits, {}, std::move(settings.input_rates)},
                static_cast<uint32_t>(documents.mode == DocMode::dbow ? 0 : counts.size()),
                std::move(documents.rows_of_records)},
      kept_words_(documents.rows),
      loss_({.kind = options.loss,
             .noise_exponent = options.noise_exponent,
             .negatives = options.negatives,
             .samples = shape_.samples,
             .paths = std::move(settings.paths),
             .rates = std::move(settings.output_rates),
             .score_offset = settings.score_offset},
            counts) {
  encoding_.cut_into_pieces(options.seed);
  const WindowSettings& windows = encoding_.words.windows;
  for (const auto [begin, size, record] : encoding_.pieces) {
    const double kept = expected_kept(windows.corpus->ids.subspan(begin, size), windows.keep);
    for (const uint32_t row : encoding_.rows_of_records[record]) kept_words_[row] += kept;
  }
  std::vector<float>& rates = encoding_.words.rates;
  rates.resize(encoding_.word_rows, 1);
  // Fast words would learn each text's topic themselves, and leave its document nothing.
  constexpr float kWordShareUnderMemory = 0.2;
  if (documents.mode == DocMode::dm) {
    for (float& rate : rates) rate *= kWordShareUnderMemory;
  }
  for (size_t row = 0; row < documents.rows; ++row) {
    rates.push_back(document_rate(kept_words_[row]) *
                    (documents.rates.empty() ? 1 : documents.rates[row]));
  }
}

void DocumentLearners::add_to(Plan& plan) const {
  plan.chunk_steps = encoding_.chunk_words;
  plan.held_chunks.clear();
  plan.input_hash = encoding_.words.windows.corpus->hash;
  for (const uint32_t row : encoding_.rows_of_records.ids)
    plan.input_hash = Random::mix(plan.input_hash + row);
  plan.hidden_size = dim_;
  plan.untrained_loss = untrained_loss_;
  plan.make_learner = [this](std::span<RowAccess* const> tables) {
    RowAccess* words = encoding_.mode == DocMode::dbow ? nullptr : tables[2];
    return Learner{make_document_encoder(encoding_, *tables[0], words), loss_.make(tables[1])};
  };
}

}  // namespace wordkiln
