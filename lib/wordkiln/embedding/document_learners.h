#pragma once

#include "wordkiln/embedding/learners.h"
#include "wordkiln/encoders/documents.h"

namespace wordkiln {

struct DocumentSettings {
  DocMode mode;
  size_t rows;
  IdGroups rows_of_records;
  std::span<const float> rates;  // if any, each row's steps are multiplied by its own
};

// As EmbeddingLearners, for doc2vec. The plan's tables must be those of the documents, the output
// and, except under dbow, the words. It must outlive the learners.
class DocumentLearners {
 public:
  // `counts` has an entry for each word.
  DocumentLearners(const Options& options, std::span<const uint64_t> counts,
                   LearnerSettings settings, DocumentSettings documents);

  size_t output_rows() const { return loss_.output_rows(); }
  // Whether any word of the corpus belongs to this document.
  bool is_trained(size_t document) const { return kept_words_[document] > 0; }
  // Gives the plan its chunks, its learners, its hidden size and its untrained loss.
  void add_to(Plan& plan) const;

 private:
  size_t dim_;
  BlockShape shape_;
  double untrained_loss_;
  DocumentEncoding encoding_;
  std::vector<double> kept_words_;  // of each document, in an epoch
  LossFactory loss_;
};

}  // namespace wordkiln
