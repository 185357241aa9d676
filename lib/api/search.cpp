#include "wordkiln/search.h"

#include <algorithm>
#include <atomic>

#include "embedding_stream.h"
#include "model_state.h"
#include "wordkiln/base/supervise.h"
#include "wordkiln/data/record_pipeline.h"
#include "wordkiln/embedding/recommender.h"
#include "wordkiln/vectors/pooling.h"

namespace wordkiln {
namespace {

// Answers a batch, and adds to its last argument the records of which nothing is known.
using Answer = std::function<std::vector<Neighbors>(std::span<const Record>, const Context&,
                                                    std::atomic<uint64_t>&)>;

class Answerer final : public RecordWorker {
 public:
  Answerer(Answer answer, const TakeAnswers& take, const Context& context,
           std::atomic<uint64_t>& unknown)
      : answer_(std::move(answer)), take_(take), context_(context), unknown_(unknown) {}

  void process(std::span<const Record> batch) override {
    records_ = batch;
    answers_ = answer_(batch, context_, unknown_);
  }
  void deliver() override { take_(records_, answers_); }

 private:
  Answer answer_;
  const TakeAnswers& take_;
  const Context& context_;
  std::atomic<uint64_t>& unknown_;
  std::span<const Record> records_;
  std::vector<Neighbors> answers_;
};

// Each thread gets a copy of `answer`.
void answer_all(const Source& source, size_t most_answers, const Answer& answer,
                const TakeAnswers& take, std::string_view unknown_records, const Context& context) {
  constexpr size_t kAnswersInBatch = size_t{1} << 20;
  if (most_answers == 0) throw UsageError("$k must be 1 or more");
  std::atomic<uint64_t> unknown = 0;
  process_records(
      *source->open(Reading::queries, context), context.thread_count(),
      [&] { return std::make_unique<Answerer>(answer, take, context, unknown); },
      std::clamp<size_t>(kAnswersInBatch / most_answers, 1, NeighborSearch::kTile));
  if (unknown > 0) context.warn(fmt::format("{}: {}", unknown_records, unknown.load()));
}

}  // namespace

struct DocumentSearch::Index {
  Index(const TrainedModel& model, const Source& documents, Pooling pooling, const Context& context)
      : embed(make_embedder(model, pooling)), dim(embed({}).size()) {
    std::vector<uint32_t> known;
    const auto add = [&](const Record& document, std::span<const float> vector) {
      if (!is_zero(vector)) {
        known.push_back(ids.size());
        units.insert(units.end(), vector.begin(), vector.end());
        normalize(std::span(units).last(dim));
      }
      ids_are_numbers.push_back(document.id_is_number);
      ids.push_back(document.id);
    };
    stream_embeddings(embed, *documents, add,
                      "documents that have no known word, and cannot be found", context);
    if (ids.empty()) throw Error("{}: there are no documents to search", documents->name());
    if (std::ranges::all_of(ids, &std::string::empty)) {  // or a number might be another's id
      for (size_t i = 0; i < ids.size(); ++i) ids[i] = std::to_string(i + 1);
      ids_are_numbers.assign(ids.size(), true);
    }
    const MatrixView<const float> rows{units.data(), known.size(), dim};
    search.emplace(rows, std::move(known));
  }

  Embedder embed;
  size_t dim;
  std::vector<std::string> ids;
  std::vector<bool> ids_are_numbers;
  std::vector<float> units;
  std::optional<NeighborSearch> search;
};

DocumentSearch::DocumentSearch(const TrainedModel& model, const Source& documents, Pooling pooling,
                               const Context& context)
    : index_(supervised(context, [&](const Context& inner) {
        return std::make_shared<const Index>(model, documents, pooling, inner);
      })) {}

size_t DocumentSearch::size() const { return index_->ids.size(); }
std::string_view DocumentSearch::id(size_t document) const { return index_->ids.at(document); }
bool DocumentSearch::id_is_number(size_t document) const {
  return index_->ids_are_numbers.at(document);
}

void DocumentSearch::find(const Source& queries, size_t k, const TakeAnswers& take,
                          const Context& context) const {
  const Answer answer = [&, embed = index_->embed](std::span<const Record> batch,
                                                   const Context& inner, auto& unknown) {
    Queries points(index_->dim);
    for (const Record& record : batch) points.add(embed(record), {});
    std::vector<Neighbors> answers = index_->search.value().nearest(points, k, inner);
    for (size_t i = 0; i < batch.size(); ++i) {
      if (!is_zero(points.directions().row(i))) continue;
      answers[i].clear();
      ++unknown;
    }
    return answers;
  };
  supervise(context, [&](const Context& inner) {
    answer_all(queries, std::min(k, size()), answer, take,
               "queries that have no known word, and got no answer", inner);
  });
}

struct Recommender::Ranker {
  Ranker(TrainedModel trained, std::vector<uint32_t> among, RankBy by, const Context& context)
      : model(std::move(trained)), items(content_of(model), std::move(among), by, context) {}

  TrainedModel model;
  ItemRanker items;
};

Recommender::Recommender(const TrainedModel& model, std::vector<uint32_t> among, RankBy by,
                         const Context& context) {
  if (!among.empty() && std::ranges::max(among) >= model.words().size())
    throw UsageError("the model has no word number {}", std::ranges::max(among));
  ranker_ = supervised(context, [&](const Context& inner) {
    return model.state().blaming(
        [&] { return std::make_shared<const Ranker>(model, std::move(among), by, inner); });
  });
}

void Recommender::recommend(const Source& histories, size_t k, const TakeAnswers& take,
                            const Context& context) const {
  std::atomic<uint64_t> left_out = 0;
  const Answer answer = [&](std::span<const Record> batch, const Context& inner, auto& unknown) {
    std::vector<History> known;
    for (const Record& record : batch) {
      const History& history = known.emplace_back(ranker_->items.history_of(record));
      if (has_known_item(history)) {
        left_out += std::ranges::count(history, Vocabulary::kAbsent);
      } else {
        ++unknown;
      }
    }
    return ranker_->items.rank(known, k, inner);
  };
  supervise(context, [&](const Context& inner) {
    answer_all(histories, std::min(k, ranker_->model.words().size()), answer, take,
               "histories that have no known item, and got the most frequent", inner);
    if (left_out == 0) return;
    inner.warn(fmt::format("items that the model lacks, and were left out of their histories: {}",
                           left_out.load()));
  });
}

}  // namespace wordkiln
