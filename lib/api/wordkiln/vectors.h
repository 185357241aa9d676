// The vectors of words and texts, their neighbours, and their export.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/matrix.h"
#include "wordkiln/model/predictor.h"
#include "wordkiln/records.h"
#include "wordkiln/vectors/types.h"
#include "wordkiln/wordkiln.h"

namespace wordkiln {

// A vector for each word of a model, which it keeps alive. With subwords, unknown words have one
// too. Any number of threads may use it at once, and copies share it.
class WORDKILN_EXPORT Vectors {
 public:
  explicit Vectors(const TrainedModel& model, VectorTable table = VectorTable::chosen);

  const Vocabulary& words() const;
  size_t dim() const;
  // A row for each of `words`. It is the model's own memory unless the vectors must be computed.
  MatrixView<const float> matrix() const;

  // The id of a word as a user typed it, or Vocabulary::kAbsent.
  uint32_t find(std::string_view word) const;
  // The words that a record lists. Its whole text is one if the model has it, as in "green tea".
  std::vector<std::string> words_in(const Record& record) const;

  // Each `out` has `dim()` entries.
  void copy_vector(size_t id, std::span<float> out) const;
  // False, with `out` zeroed, if the model has no vector for `word`.
  bool lookup(std::string_view word, std::span<float> out) const;
  // For a word without a vector, these throw an error that suggests a near spelling.
  std::vector<float> at(std::string_view word) const;
  double similarity(std::string_view first, std::string_view second) const;

  // For each word, one of `count` classes, by word2vec's k-means.
  std::vector<uint32_t> classes(size_t count, const Context& context = {}) const;

  // For the library's own use.
  struct State;
  State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

// Asks for the words nearest to the weighted sum of these words' unit vectors, other than
// themselves. A word without a vector adds nothing, and an empty query gets no answer.
struct QueryWord {
  std::string word;
  float weight = 1;
};
using Query = std::vector<QueryWord>;

// Exact search, as large matrix products. By context, a query's vectors keep their lengths.
class WORDKILN_EXPORT NearestWords {
 public:
  // Answers come from the words `among`, or from all if that is empty. It keeps the context's
  // number of threads.
  explicit NearestWords(const Vectors& vectors, std::vector<uint32_t> among = {},
                        const Context& context = {}, RankBy by = RankBy::cosine);

  // How many queries to pass at a time: enough to be fast, and few enough to bound the answers.
  size_t batch_size(size_t k) const;
  std::vector<Neighbors> find(std::span<const Query> queries, size_t k,
                              const Context& context = {}) const;
  // Calls `take` for each word of the model, one at a time and in order.
  void for_each_word(size_t k, const std::function<void(uint32_t word, const Neighbors&)>& take,
                     const Context& context = {}) const;

 private:
  struct Search;
  std::shared_ptr<const Search> search_;
};

// A text's vector: what a classifier classifies, what doc2vec infers, or else its words' vectors
// under `pooling`. It is zero for a text with no known word. It keeps the model alive.
WORDKILN_EXPORT Embedder make_embedder(const TrainedModel& model, Pooling pooling = Pooling::mean);

struct Embeddings {
  size_t dim = 0;
  std::vector<float> values;  // a row for each record
};
WORDKILN_EXPORT Embeddings embed(const TrainedModel& model, const Source& source,
                                 const Context& context = {}, Pooling pooling = Pooling::mean);

// These write a NumPy array of any size, with a row for each record or for each word that the
// records list. For NAME.npy, any ids go to NAME_ids.txt, and the words to NAME_words.txt.
WORDKILN_EXPORT void write_text_vectors(const TrainedModel& model, const Source& source,
                                        const std::string& path, Pooling pooling = Pooling::mean,
                                        const Context& context = {});
WORDKILN_EXPORT void write_word_vectors(const Vectors& vectors, const Source& source,
                                        const std::string& path, const Context& context = {});

struct ExportOptions {
  VectorFormat format = VectorFormat::word2vec;
  VectorTable table = VectorTable::chosen;
  std::optional<TrainedModel> align_to;  // the vectors are rotated onto this model's
  std::string space_as;                  // if not empty, it replaces white space inside words
};

// Writes atomically, and compressed if the name asks for that. npy and projector put the words in
// a second file.
WORDKILN_EXPORT void export_vectors(const TrainedModel& model, const std::string& path,
                                    const ExportOptions& options = {}, const Context& context = {});

}  // namespace wordkiln
