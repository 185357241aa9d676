#include <algorithm>
#include <utility>

#include "wordkiln/base/error.h"
#include "wordkiln/embedding/next_item.h"
#include "wordkiln/embedding/recommender.h"
#include "wordkiln/text/tokenizer.h"
#include "wordkiln/vectors/neighbors.h"

namespace wordkiln {
namespace {

constexpr size_t kDefaultK = 10;

// From an item to the one after it, as ids of the model's words.
using Step = std::pair<uint32_t, uint32_t>;

struct Steps {
  std::vector<Step> known;  // sorted
  uint64_t count = 0;       // with those that have an unknown item
};

struct Hits {
  uint64_t count = 0;
  double reciprocal_ranks = 0;

  void look_for(uint32_t item, const Neighbors& answers) {
    const auto found = std::ranges::find(answers, item, &Neighbor::id);
    if (found == answers.end()) return;
    ++count;
    reciprocal_ranks += 1.0 / static_cast<double>(found - answers.begin() + 1);
  }
};

class Sequences : public TestSet {
 public:
  Sequences(TestInput& input, const TestSettings& options)
      : name_(input.name()),
        k_(options.k.value_or(kDefaultK)),
        tests_last_(options.hold_out_last),
        warns_(options.once),
        by_(options.by.value_or(tests_last_ ? RankBy::context : RankBy::cosine)) {
    const auto stream = input.open(Reading::corpus);
    bool continues = false;
    for (Record record; stream->next(record); continues = record.continued) {
      if (continues) {
        records_.back().text.append(" ").append(record.text);
        std::ranges::move(record.tokens, std::back_inserter(records_.back().tokens));
      } else {
        records_.push_back({.text = record.text, .tokens = record.tokens});
      }
    }
    Tokenizer tokenizer(TokenizerKind::whitespace);
    const auto has_step = [&](const Record& record) { return tokenizer.split(record).size() > 1; };
    if (std::none_of(records_.begin(), records_.end(), has_step)) {
      throw Error("{}: no record has two items, so there is no next item to score", name_);
    }
  }

  Evaluation score(const Model& model, const Context& context) override {
    if (tests_last_) return score_last_items(model, context);
    const WordVectors vectors(model, query_table(by_));
    const Steps steps = steps_for(vectors, model.options.tokenizer);
    const Hits hits = count_hits(model, vectors, steps.known, context);
    const auto count = static_cast<double>(steps.count);
    return {.metrics = {{"hit_rate", Fraction{hits.count / count}},
                        {"mrr", hits.reciprocal_ranks / count},
                        {"coverage", Fraction{steps.known.size() / count}},
                        {"k", uint64_t{k_}},
                        {"steps", steps.count}}};
  }

 private:
  // A sequence of one item has no history, and is no test.
  Evaluation score_last_items(const Model& model, const Context& context) const {
    const ItemRanker ranker(model, {}, by_, context);
    const size_t batch = ranker.batch_size(k_);
    Hits hits;
    Hits popular_hits;
    uint64_t tests = 0;
    uint64_t known = 0;
    uint64_t blind = 0;
    for (size_t first = 0; first < records_.size(); first += batch) {
      std::vector<History> histories;
      std::vector<uint32_t> lasts;
      for (size_t i = first; i < std::min(first + batch, records_.size()); ++i) {
        History history = ranker.history_of(records_[i]);
        if (history.size() < 2) continue;
        lasts.push_back(history.back());
        history.pop_back();
        histories.push_back(std::move(history));
      }
      const std::vector<Neighbors> answers = ranker.rank(histories, k_, context);
      for (size_t i = 0; i < lasts.size(); ++i, ++tests) {
        hits.look_for(lasts[i], answers[i]);
        popular_hits.look_for(lasts[i], ranker.popular(histories[i], k_));
        if (lasts[i] != Vocabulary::kAbsent && has_known_item(histories[i])) ++known;
        if (!has_known_item(histories[i])) ++blind;
      }
    }
    if (blind > 0 && warns_) {
      context.warn(
          fmt::format("histories that have no known item, and got the most frequent: {}", blind));
    }
    const auto count = static_cast<double>(tests);
    return {.metrics = {{"hit_rate", Fraction{hits.count / count}},
                        {"mrr", hits.reciprocal_ranks / count},
                        {"popular_hit_rate", Fraction{popular_hits.count / count}},
                        {"coverage", Fraction{known / count}},
                        {"k", uint64_t{k_}},
                        {"steps", tests}}};
  }

  // A repeat is no step: an item is not among its own neighbours.
  Steps steps_for(const WordVectors& vectors, TokenizerKind kind) const {
    Tokenizer tokenizer(kind);
    Steps steps;
    for (const Record& record : records_) {
      const auto items = tokenizer.split(record);
      for (size_t i = 1; i < items.size(); ++i) {
        if (items[i - 1] == items[i]) continue;
        ++steps.count;
        const Step step{vectors.words().find(items[i - 1]), vectors.words().find(items[i])};
        if (std::max(step.first, step.second) != Vocabulary::kAbsent) steps.known.push_back(step);
      }
    }
    std::sort(steps.known.begin(), steps.known.end());
    return steps;
  }

  // Each item is searched for once, however many steps start from it.
  Hits count_hits(const Model& model, const WordVectors& vectors, std::span<const Step> steps,
                  const Context& context) const {
    std::vector<uint32_t> starts;
    for (const Step& step : steps) {
      if (starts.empty() || starts.back() != step.first) starts.push_back(step.first);
    }
    Hits hits;
    const NeighborSearch search(model, vectors, {}, by_, context);
    search.nearest_to_each(
        starts, k_,
        [&](uint32_t start, const Neighbors& nearest) {
          for (size_t rank = 0; rank < nearest.size(); ++rank) {
            const auto [first, last] =
                std::equal_range(steps.begin(), steps.end(), Step{start, nearest[rank].id});
            hits.count += last - first;
            hits.reciprocal_ranks += double(last - first) / double(rank + 1);
          }
        },
        context);
    return hits;
  }

  std::string name_;
  size_t k_;
  bool tests_last_;
  bool warns_;
  RankBy by_;

  std::vector<Record> records_;
};

}  // namespace

EvalTask next_item_task() {
  const auto load = [](TestInput& input, const TestSettings& settings, const Context&) {
    return std::make_unique<Sequences>(input, settings);
  };
  return {"next-item", load, EvalTask::Chosen::for_validation};
}

}  // namespace wordkiln
