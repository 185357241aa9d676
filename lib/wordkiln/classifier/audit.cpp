#include "wordkiln/classifier/audit.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "wordkiln/classifier/cross_validation.h"
#include "wordkiln/classifier/hyperparameters.h"
#include "wordkiln/eval/excerpt.h"

namespace wordkiln {
namespace {

// For each of the `count` most doubted examples, its rank. Ties go to the earlier one.
std::map<size_t, size_t> worst_of(const std::vector<LabelVerdict>& verdicts, size_t count) {
  std::vector<uint32_t> order(verdicts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t id) { return verdicts[id].doubt; });
  std::map<size_t, size_t> ranks;
  for (size_t rank = 0; rank < std::min(count, order.size()); ++rank) ranks[order[rank]] = rank;
  return ranks;
}

bool became_an_example(const Record& record, const Vocabulary& labels) {
  const auto is_kept = [&](const std::string& label) {
    return labels.find(label) != Vocabulary::kAbsent;
  };
  return record.weight > 0 && (std::ranges::any_of(record.labels, is_kept) ||
                               std::ranges::any_of(record.shares, is_kept, &LabelShare::label));
}

}  // namespace

Audit audit_labels(const Source& input, const InitialModel& initial, Options options, size_t count,
                   const Context& context) {
  check_classifier_options(options);
  options.output.clear();  // so that it keeps no checkpoint
  options.resume = false;
  const Source records = cached(input);
  const ClassifierData data = read_classifier_data(*records, initial, options, context);
  const std::vector<LabelVerdict> verdicts = cross_validate(data, data.resolve(options), context);
  const Vocabulary& labels = data.untrained.labels;

  const std::map<size_t, size_t> ranks = worst_of(verdicts, count);
  Audit audit{std::vector<Suspect>(ranks.size()), data.single_label};
  const auto stream = records->open(Reading::labelled, context);
  size_t example = 0;
  uint64_t number = 0;
  for (Record record; stream->next(record);) {
    ++number;
    if (!became_an_example(record, labels)) continue;
    const auto found = ranks.find(example++);
    if (found == ranks.end()) continue;
    const LabelVerdict& verdict = verdicts[found->first];
    Suspect& suspect = audit.suspects[found->second];
    suspect = {number,        record.line, record.id,    record.id_is_number, excerpt_of(record),
               record.labels, {},          verdict.doubt};
    for (const uint32_t label : verdict.suggested) suspect.suggested.emplace_back(labels[label]);
  }
  return audit;
}

}  // namespace wordkiln
