// The documents nearest to a text, and the items that may follow a history.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "wordkiln/records.h"
#include "wordkiln/vectors/types.h"
#include "wordkiln/wordkiln.h"

namespace wordkiln {

// Gets a batch of records and the answers to each, best first. Batches come one at a time and in
// order, but not on the calling thread.
using TakeAnswers = std::function<void(std::span<const Record>, std::span<const Neighbors>)>;

// Exact search by the cosine of texts' vectors. Any number of threads may use it at once.
class WORDKILN_EXPORT DocumentSearch {
 public:
  // Embeds the documents. One with no known word draws a warning, and is never found.
  DocumentSearch(const TrainedModel& model, const Source& documents,
                 Pooling pooling = Pooling::weighted, const Context& context = {});

  size_t size() const;
  // An answer's `id` is the number of its document, from 0. This is that document's own id, or
  // else its number from 1.
  std::string_view id(size_t document) const;
  bool id_is_number(size_t document) const;

  // A query with no known word draws a warning, and gets no answer.
  void find(const Source& queries, size_t k, const TakeAnswers& take,
            const Context& context = {}) const;

 private:
  struct Index;
  std::shared_ptr<const Index> index_;
};

// Ranks the items that may come next. Recent items of a history count most, and none of its items
// is an answer. Any number of threads may use it at once.
class WORDKILN_EXPORT Recommender {
 public:
  // Answers are ids of `model.words()`: those `among`, or all if that is empty.
  explicit Recommender(const TrainedModel& model, std::vector<uint32_t> among = {},
                       RankBy by = RankBy::context, const Context& context = {});

  // A history with no known item draws a warning, and gets the most frequent, with scores of 0.
  void recommend(const Source& histories, size_t k, const TakeAnswers& take,
                 const Context& context = {}) const;

 private:
  struct Ranker;
  std::shared_ptr<const Ranker> ranker_;
};

}  // namespace wordkiln
