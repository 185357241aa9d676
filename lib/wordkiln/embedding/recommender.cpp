#include "wordkiln/embedding/recommender.h"

#include <algorithm>
#include <utility>

#include "wordkiln/base/strings.h"
#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/text/tokenizer.h"

namespace wordkiln {
namespace {

// An item counts this much of the one after it.
constexpr float kDecay = 0.5F;
constexpr size_t kRecentItems = 10;

}  // namespace

ItemRanker::ItemRanker(const Model& model, std::vector<uint32_t> among, RankBy by,
                       const Context& context)
    : tokenizer_(model.options.tokenizer),
      by_(by),
      items_(model, query_table(by)),
      search_(model, items_, std::move(among), by, context) {}

History ItemRanker::history_of(const Record& record) const {
  if (record.tokens.empty() && !record.text.empty()) {  // an item of a log may hold spaces
    const uint32_t whole = items_.words().find(trim(record.text));
    if (whole != Vocabulary::kAbsent) return {whole};
  }
  Tokenizer tokenizer(tokenizer_);
  History history;
  for (const std::string_view item : tokenizer.split(record))
    history.push_back(items_.words().find(item));
  return history;
}

std::vector<Neighbors> ItemRanker::rank(std::span<const History> histories, size_t k,
                                        const Context& context) const {
  Queries queries(items_.dim(), by_);
  std::vector<float> vector(items_.dim());
  for (const History& history : histories) {
    std::vector<float> mean(items_.dim());
    float weight = 1;
    float total = 0;
    size_t count = 0;
    for (auto item = history.rbegin(); item != history.rend() && count < kRecentItems; ++item) {
      if (*item == Vocabulary::kAbsent) continue;
      items_.copy_vector(*item, vector);
      if (by_ == RankBy::cosine) normalize(vector);
      vector_ops<float>().add_scaled(mean, weight, vector.data());
      total += std::exchange(weight, weight * kDecay);
      ++count;
    }
    if (count == 0) continue;
    for (float& value : mean) value /= total;
    queries.add(mean, history);
  }
  std::vector<Neighbors> found = search_.nearest(queries, k, context);
  std::vector<Neighbors> answers;
  auto next = found.begin();
  for (const History& history : histories)
    answers.push_back(has_known_item(history) ? std::move(*next++) : popular(history, k));
  return answers;
}

Neighbors ItemRanker::popular(const History& history, size_t k) const {
  History seen = history;
  std::ranges::sort(seen);
  Neighbors items;
  for (const uint32_t id : search_.ids()) {  // a vocabulary has its most frequent first
    if (items.size() == k) break;
    if (!std::ranges::binary_search(seen, id)) items.push_back({id, 0});
  }
  return items;
}

bool has_known_item(const History& history) {
  return std::ranges::any_of(history, [](uint32_t id) { return id != Vocabulary::kAbsent; });
}

}  // namespace wordkiln
