#include "wordkiln/io/targets.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/io/fields.h"

namespace wordkiln {
namespace {

constexpr float kLeastShareOfALabel = 0.5;
constexpr float kRounding = 1e-3;  // fastText's probabilities reach 1.00001
// The difference of two scores must fit a float.
constexpr double kLargestScore = 1e30;

std::string resolve_shares(Record& record) {
  std::vector<LabelShare>& shares = record.shares;
  double total = 0;
  for (auto& [label, share] : shares) {
    if (share > 1 && share < 1 + kRounding) share = 1;
    if (!(share >= 0 && share <= 1))
      return fmt::format("the share {} of the label {} is not from 0 to 1", share, quote(label));
    total += share;
  }
  record.labels.clear();
  for (const auto& [label, share] : shares) {
    if (share >= kLeastShareOfALabel) record.labels.push_back(label);
  }
  if (record.labels.empty() && sums_to_one(total))
    record.labels.push_back(std::ranges::max_element(shares, {}, &LabelShare::share)->label);
  std::erase_if(shares, [](const LabelShare& one) { return one.share == 0; });
  if (std::ranges::all_of(shares, [](const LabelShare& one) { return one.share == 1; }))
    shares.clear();
  std::ranges::sort(shares, {}, &LabelShare::label);
  const auto twice = std::ranges::adjacent_find(shares, {}, &LabelShare::label);
  return twice == shares.end() ? ""
                               : fmt::format("the label {} has two shares", quote(twice->label));
}

std::string resolve_score(Record& record, bool decimal_comma) {
  if (!record.score) {
    if (!record.shares.empty() || record.labels.size() > 1)
      return "expected one number as the score, but found a list or a map";
    if (record.labels.empty()) return "the score is missing or NaN";
    std::string problem = read_number("score", record.labels[0], decimal_comma, record.score);
    if (!problem.empty()) return problem;
    record.labels.clear();
  }
  if (std::abs(*record.score) <= kLargestScore) return {};
  return fmt::format("the score {} is not a number between -{} and {}", *record.score,
                     kLargestScore, kLargestScore);
}

}  // namespace

std::string resolve_targets(Record& record, Reading reading, bool decimal_comma) {
  if (reading == Reading::scored) return resolve_score(record, decimal_comma);
  return record.shares.empty() ? std::string() : resolve_shares(record);
}

}  // namespace wordkiln
