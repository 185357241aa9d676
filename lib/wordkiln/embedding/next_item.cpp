#include <algorithm>
#include <utility>

#include "wordkiln/base/error.h"
#include "wordkiln/embedding/next_item.h"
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
};

class Sequences : public TestSet {
 public:
  Sequences(TestInput& input, const EvalOptions& options)
      : name_(input.name()), k_(options.k.value_or(kDefaultK)) {
    const auto stream = input.open(Reading::corpus);
    bool continues = false;
    for (Record record; stream->next(record); continues = record.continued) {
      if (continues) {
        records_.back().text.append(" ").append(record.text);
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
    const WordVectors vectors(model);
    const Steps steps = steps_for(vectors, model.options.tokenizer);
    const Hits hits = count_hits(vectors, steps.known, context);
    const auto count = static_cast<double>(steps.count);
    return {.metrics = {{"hit_rate", Fraction{hits.count / count}},
                        {"mrr", hits.reciprocal_ranks / count},
                        {"coverage", Fraction{steps.known.size() / count}},
                        {"k", uint64_t{k_}},
                        {"steps", steps.count}}};
  }

 private:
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
  Hits count_hits(const WordVectors& vectors, std::span<const Step> steps,
                  const Context& context) const {
    std::vector<uint32_t> starts;
    for (const Step& step : steps) {
      if (starts.empty() || starts.back() != step.first) starts.push_back(step.first);
    }
    Hits hits;
    const NeighborSearch search(vectors, vectors.size(), context);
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
