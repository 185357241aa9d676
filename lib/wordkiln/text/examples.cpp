#include "wordkiln/text/examples.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/base/memory.h"
#include "wordkiln/base/threads.h"

namespace wordkiln {
namespace {

constexpr size_t kRecordsPerBatch = 512;
// Visits are numbered in 32 bits too, and there may be twice as many.
constexpr size_t kMostExamples = 2'000'000'000;

void encode_batch(const LabelledText& text, size_t first, const Examples::TermEncoder& encode,
                  IdGroups& lists) {
  TokenizedRecord record;
  lists.clear();
  for (size_t index = first; index < std::min(first + kRecordsPerBatch, text.size()); ++index) {
    if (!text.load(index, record)) continue;
    lists.ids.push_back(std::bit_cast<uint32_t>(record.weight));
    lists.ids.push_back(record.labels.size());
    lists.ids.insert(lists.ids.end(), record.labels.begin(), record.labels.end());
    for (const float value : record.values) lists.ids.push_back(std::bit_cast<uint32_t>(value));
    encode(record, lists.ids);
    lists.end_group();
  }
}

Examples::TermEncoder encoder_for(const FeatureSpace& space) {
  return [featurizer = Featurizer(space)](const TokenizedRecord& record,
                                          std::vector<uint32_t>& terms) mutable {
    featurizer.encode(record.tokens, record.given, {}, terms);
  };
}

}  // namespace

Examples::Examples(const LabelledText& text, const FeatureSpace& space, const Context& context)
    : Examples(text, encoder_for(space), context) {}

Examples::Examples(const LabelledText& text, const TermEncoder& encoder, const Context& context)
    : lists_(context.temp_dir), targets_(text.targets()) {
  if (text.size() > kMostExamples) {
    throw Error("the input has {} records, and a classifier takes {}", text.size(), kMostExamples);
  }
  const size_t threads = std::min(context.thread_count(), divide_up(text.size(), kRecordsPerBatch));
  const std::vector<TermEncoder> encoders(threads, encoder);
  std::vector<IdGroups> batches(4 * threads);
  for (size_t first = 0; first < text.size(); first += batches.size() * kRecordsPerBatch) {
    context.check_stop();
    context.update({"encoding", static_cast<double>(first) / text.size(), first, "records"});
    parallel_for(batches.size(), threads, [&](size_t batch, size_t thread) {
      encode_batch(text, first + batch * kRecordsPerBatch, encoders[thread], batches[batch]);
    });
    for (const IdGroups& batch : batches) {
      for (size_t i = 0; i < batch.size(); ++i) {
        lists_.push_back(batch[i]);
        single_label_ &= (*this)[size() - 1].labels.size() == 1;
      }
    }
  }
  if (targets_ == Targets::shares) single_label_ = text.shares_are_exclusive();
}

std::vector<float> example_weights(const Examples& examples, size_t labels,
                                   ClassWeight class_weight) {
  std::vector<double> masses(labels);
  for (size_t i = 0; class_weight == ClassWeight::balanced && i < examples.size(); ++i) {
    const Example example = examples[i];
    for (size_t k = 0; k < example.labels.size(); ++k)
      masses[example.labels[k]] += example.weight * example.value(k);
  }
  const auto weight_of = [&](const Example& example) -> double {
    if (class_weight == ClassWeight::none) return example.weight;
    double rarity = 0;
    double shares = 0;
    for (size_t k = 0; k < example.labels.size(); ++k) {
      rarity += example.value(k) / masses[example.labels[k]];
      shares += example.value(k);
    }
    return example.weight * rarity / shares;
  };
  double total = 0;
  for (size_t i = 0; i < examples.size(); ++i) total += weight_of(examples[i]);
  std::vector<float> weights(examples.size());
  for (size_t i = 0; i < weights.size(); ++i) {
    weights[i] =
        static_cast<float>(weight_of(examples[i]) * static_cast<double>(weights.size()) / total);
  }
  return weights;
}

std::vector<Visit> visits_to(std::span<const uint32_t> ids, std::span<const float> weights) {
  std::vector<Visit> visits;
  visits.reserve(ids.size());
  for (const uint32_t id : ids) {
    const float turns = std::max(std::round(weights[id]), 1.0F);
    visits.insert(visits.end(), static_cast<size_t>(turns), {id, weights[id] / turns});
  }
  return visits;
}

std::vector<float> label_shares(const Examples& examples, std::span<const Visit> visits,
                                size_t labels) {
  const double smoothing = 1 / static_cast<double>(labels);
  std::vector<double> masses(labels, smoothing);
  double total = 1;
  for (const auto [id, weight] : visits) {
    const Example example = examples[id];
    for (size_t k = 0; k < example.labels.size(); ++k)
      masses[example.labels[k]] += weight * example.value(k);
    total += weight;
  }
  std::vector<float> shares(labels);
  for (size_t label = 0; label < labels; ++label) {
    shares[label] = static_cast<float>(std::min(masses[label] / total, 1 - 1e-6));
  }
  return shares;
}

}  // namespace wordkiln
