#include "wordkiln/text/labelled_text.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/base/memory.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/io/labels.h"
#include "wordkiln/io/record_reader.h"
#include "wordkiln/io/targets.h"
#include "wordkiln/kernels/row_index.h"
#include "wordkiln/text/label_warnings.h"
#include "wordkiln/text/tokenizer.h"

namespace wordkiln {
namespace {

constexpr size_t kRecordsPerUpdate = 4096;

// A stored record starts with these. Then come its labels, their values, an id and a value for each
// given feature, the length of each token, the tokens' bytes, and any pretrained rows.
enum Header : size_t { kWeight, kLabelCount, kGivenCount, kTokenCount, kHeaderSize };
// Set in the count of labels if they have values.
constexpr uint32_t kHasValues = 1U << 31;

// `Spam` beside `spam ` is more often a slip than two classes.
void warn_of_near_twins(const Vocabulary& labels, const Context& context) {
  const Tokenizer folder(TokenizerKind::words);
  Vocabulary folded;
  std::vector<uint32_t> firsts;
  std::string example;
  size_t twins = 0;
  for (uint32_t id = 0; id < labels.size(); ++id) {
    const std::string_view label = trim(labels[id]);
    const uint32_t group =
        folded.add(folder.normalize(label.substr(0, label.find_last_not_of(".,;") + 1)));
    if (group == firsts.size()) {
      firsts.push_back(id);
    } else if (twins++ == 0) {
      example = fmt::format("{} and {}", quote(labels[firsts[group]]), quote(labels[id]));
    }
  }
  if (twins == 0) return;
  context.warn(
      fmt::format("the labels {}{} differ only in case, outer spaces or a final stop; they are "
                  "kept as different labels",
                  example, twins > 1 ? fmt::format(" (and {} more)", twins - 1) : ""));
}

void require_two_labels(const std::string& input, size_t records, const Vocabulary& seen,
                        const Vocabulary& kept, uint64_t min_count) {
  if (seen.empty()) {
    throw Error(
        "{}: none of its {} records has a label and a weight above 0; write labels as {}NAME, or "
        "name their column with $label_field; {}",
        input, records, kLabelPrefix, label_from_advice());
  }
  if (kept.size() >= 2) return;
  if (seen.size() == 1) {
    throw Error("{}: its {} records have only one label, {}; a classifier needs two or more", input,
                records, quote(seen[0]));
  }
  throw Error(
      "{}: {} of its {} labels occur {} times or more, and a classifier needs two; lower "
      "$min_label_count",
      input, kept.size(), seen.size(), min_count);
}

}  // namespace

LabelledText::LabelledText(const RecordSource& input, TokenizerKind tokens_by,
                           uint64_t min_label_count, const Vocabulary& kept_labels,
                           const Context& context, Targets wanted, const FindRows& find_rows)
    : records_(context.temp_dir) {
  const bool scored = wanted == Targets::scores;
  const auto stream = input.open(scored ? Reading::scored : Reading::labelled, context);
  Tokenizer tokenizer(tokens_by);
  Vocabulary seen;
  std::vector<double> masses;  // of each label: the sum of its shares
  Record record;
  TokenizedRecord tokenized;
  size_t count = 0;
  size_t unlabelled = 0;
  bool rounded = false;
  for (; stream->next(record); ++count) {
    if (count % kRecordsPerUpdate == 0)
      context.update({"reading", stream->fraction(), count, "records"});
    if (wanted == Targets::labels && !record.shares.empty()) {
      rounded = true;
      record.shares.clear();
    }
    const bool has_target = scored || !record.labels.empty() || !record.shares.empty();
    unlabelled += has_target ? 0 : 1;
    if (!has_target || record.weight == 0) continue;
    scored ? take_score(record, tokenized) : take_labels(record, seen, masses, tokenized);
    const auto tokens = tokenizer.split(record);
    tokenized.tokens.assign(tokens.begin(), tokens.end());
    if (find_rows) find_rows(record, tokens, tokenized.pretrained_rows);
    tokenized.given = record.features;
    tokenized.weight = record.weight;
    store(tokenized);
  }
  if (count == 0) throw Error("{}: the input is empty: 0 records read", input.name());
  if (scored) {
    if (size() == 0)
      throw Error("{}: none of its {} records has a weight above 0", input.name(), count);
    if (!scores_vary_) {
      throw Error("{}: its {} records have only one score, {}; a regressor needs two or more",
                  input.name(), size(), score_origin_);
    }
    label_ids_ = {0};
    hash_ += std::bit_cast<uint64_t>(score_origin_);
    return;
  }
  if (rounded)
    context.warn("this model cannot learn shares, so it takes those of 0.5 or more as labels");

  for (size_t id = 0; id < seen.size(); ++id)
    seen.add(seen[id], static_cast<uint64_t>(std::max(std::round(masses[id]), 1.0)));
  number_labels(seen, kept_labels, min_label_count);
  warn_of_malformed_labels(seen, records_.size(), context.listener());
  require_two_labels(input.name(), count, seen, labels_, min_label_count);
  for (size_t id = 0; id < seen.size(); ++id) {
    hash_ = XXH3_64bits_withSeed(seen[id].data(), seen[id].size(), hash_);
  }
  if (unlabelled > 0) {
    context.warn(fmt::format("{}: left out {} of {} records, which have no label", input.name(),
                             unlabelled, count));
  }
  warn_of_near_twins(labels_, context);
}

void LabelledText::take_labels(Record& record, Vocabulary& seen, std::vector<double>& masses,
                               TokenizedRecord& tokenized) {
  tokenized.labels.clear();
  tokenized.values.clear();
  double total = 0;
  const auto add = [&](const std::string& label, float share) {
    const uint32_t id = tokenized.labels.emplace_back(seen.add(label, 0));
    masses.resize(seen.size());
    masses[id] += share;
    total += share;
  };
  if (record.shares.empty()) {
    sort_unique(record.labels);
    for (const std::string& label : record.labels) add(label, 1);
  } else {
    targets_ = Targets::shares;
    for (const auto& [label, share] : record.shares)
      add(label, tokenized.values.emplace_back(share));
  }
  exclusive_ &= sums_to_one(total);
}

void LabelledText::take_score(const Record& record, TokenizedRecord& tokenized) {
  targets_ = Targets::scores;
  const double score = record.score.value();
  if (size() == 0) score_origin_ = score;
  tokenized.labels = {0};
  tokenized.values = {static_cast<float>(score - score_origin_)};
  scores_vary_ |= tokenized.values[0] != 0;
}

void LabelledText::store(const TokenizedRecord& record) {
  packed_.resize(kHeaderSize);
  packed_[kWeight] = std::bit_cast<uint32_t>(record.weight);
  packed_[kLabelCount] = record.labels.size() | (record.values.empty() ? 0 : kHasValues);
  packed_[kGivenCount] = record.given.size();
  packed_[kTokenCount] = record.tokens.size();
  packed_.insert(packed_.end(), record.labels.begin(), record.labels.end());
  for (const float value : record.values) packed_.push_back(std::bit_cast<uint32_t>(value));
  for (const auto [id, value] : record.given) {
    packed_.insert(packed_.end(), {id, std::bit_cast<uint32_t>(value)});
  }
  size_t bytes = 0;
  for (const std::string_view token : record.tokens) bytes += packed_.emplace_back(token.size());
  const size_t numbers = packed_.size();
  packed_.resize(numbers + divide_up(bytes, sizeof(uint32_t)));
  char* text = reinterpret_cast<char*>(packed_.data() + numbers);
  for (const std::string_view token : record.tokens)
    text = std::copy(token.begin(), token.end(), text);
  packed_.insert(packed_.end(), record.pretrained_rows.begin(), record.pretrained_rows.end());

  records_.push_back(packed_);
  token_count_ += record.tokens.size();
  hash_ = XXH3_64bits_withSeed(packed_.data(), packed_.size() * sizeof(uint32_t), hash_);
}

bool LabelledText::load(size_t index, TokenizedRecord& record) const {
  const uint32_t* header = records_[index].data();
  const uint32_t* at = header + kHeaderSize;
  record.weight = std::bit_cast<float>(header[kWeight]);
  const size_t labels = header[kLabelCount] & ~kHasValues;
  const bool has_values = labels != header[kLabelCount];
  thread_local std::vector<std::pair<uint32_t, float>> targets;
  targets.clear();
  for (size_t i = 0; i < labels; ++i) {
    if (const uint32_t label = label_ids_[at[i]]; label != Vocabulary::kAbsent)
      targets.emplace_back(label, has_values ? std::bit_cast<float>(at[labels + i]) : 1);
  }
  at += has_values ? 2 * labels : labels;
  std::sort(targets.begin(), targets.end());
  record.labels.clear();
  record.values.clear();
  for (const auto& [label, value] : targets) {
    record.labels.push_back(label);
    if (targets_ != Targets::labels) record.values.push_back(value);
  }
  record.given.clear();
  for (size_t i = 0; i < header[kGivenCount]; ++i, at += 2) {
    record.given.push_back({at[0], std::bit_cast<float>(at[1])});
  }
  record.tokens.clear();
  const char* text = reinterpret_cast<const char*>(at + header[kTokenCount]);
  for (size_t i = 0; i < header[kTokenCount]; text += at[i++])
    record.tokens.emplace_back(text, at[i]);
  const size_t used = divide_up(text - reinterpret_cast<const char*>(header), sizeof(uint32_t));
  record.pretrained_rows.assign(header + used, header + records_[index].size());
  return !record.labels.empty();
}

void LabelledText::number_labels(const Vocabulary& seen, const Vocabulary& kept,
                                 uint64_t min_count) {
  std::vector<uint32_t> order(seen.size());
  std::iota(order.begin(), order.end(), 0);
  const auto counts = seen.counts();
  std::stable_sort(order.begin(), order.end(),
                   [&](uint32_t a, uint32_t b) { return counts[a] > counts[b]; });
  label_ids_.assign(seen.size(), Vocabulary::kAbsent);
  for (const uint32_t id : order) {
    if (counts[id] >= min_count || kept.find(seen[id]) != Vocabulary::kAbsent) {
      label_ids_[id] = labels_.add(seen[id], counts[id]);
    }
  }
  for (size_t id = 0; id < kept.size(); ++id) labels_.add(kept[id], 0);
}

}  // namespace wordkiln
