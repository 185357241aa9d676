#include "wordkiln/vectors.h"

#include <algorithm>
#include <mutex>

#include "model_state.h"
#include "wordkiln/base/supervise.h"
#include "wordkiln/formats/vector_export.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/options/values.h"
#include "wordkiln/vectors/alignment.h"
#include "wordkiln/vectors/word_classes.h"

namespace wordkiln {

struct Vectors::State {
  State(TrainedModel trained, VectorTable wanted)
      : model(std::move(trained)),
        table(wanted),
        vectors(model.state().blaming([&] { return WordVectors(content_of(model), table); })) {}

  TrainedModel model;
  VectorTable table;
  WordVectors vectors;
  std::once_flag has_matrix;
  Tensor matrix;
};

namespace {

// Both tables must turn alike, or their products would change, so the input table decides.
Matrix<float> rotation_onto(const TrainedModel& target, const TrainedModel& model,
                            VectorTable table, const Context& context) {
  const Vectors old(target);
  const Vectors vectors(model);
  Alignment alignment = align(vectors.state().vectors, old.state().vectors, context);
  // A file of vectors has a single table, which may have been an output table.
  if (table == VectorTable::output && !has_table(content_of(target), kOutputTable)) {
    Alignment other = align(Vectors(model, table).state().vectors, old.state().vectors, context);
    if (other.mean_cosine > alignment.mean_cosine) alignment = std::move(other);
  }
  context.note(fmt::format("aligned to {} on {} shared words, to a mean cosine of {:.3f}",
                           target.state().name(), alignment.anchors, alignment.mean_cosine));
  if (alignment.anchors < vectors.dim()) {
    context.warn(
        "the models share fewer words than they have dimensions, so the rotation is partly "
        "arbitrary");
  }
  return std::move(alignment.rotation);
}

void check_dim(std::span<float> out, size_t dim) {
  if (out.size() != dim) throw UsageError("a vector has {} values, not {}", dim, out.size());
}

void check_id(size_t id, const Vocabulary& words) {
  if (id >= words.size()) throw UsageError("the model has no word number {}", id);
}

}  // namespace

Vectors::Vectors(const TrainedModel& model, VectorTable table)
    : state_(std::make_shared<State>(model, table)) {}

const Vocabulary& Vectors::words() const { return state_->vectors.words(); }
size_t Vectors::dim() const { return state_->vectors.dim(); }
uint32_t Vectors::find(std::string_view word) const { return state_->vectors.find(word); }

MatrixView<const float> Vectors::matrix() const {
  std::call_once(state_->has_matrix, [&] { state_->matrix = state_->vectors.dense(); });
  return state_->matrix.matrix<float>().slice(0, words().size());
}

std::vector<std::string> Vectors::words_in(const Record& record) const {
  return state_->vectors.query_words(record);
}

void Vectors::copy_vector(size_t id, std::span<float> out) const {
  check_id(id, words());
  check_dim(out, dim());
  state_->vectors.copy_vector(id, out);
}

bool Vectors::lookup(std::string_view word, std::span<float> out) const {
  check_dim(out, dim());
  return state_->vectors.lookup(word, out);
}

std::vector<float> Vectors::at(std::string_view word) const {
  std::vector<float> vector(dim());
  if (lookup(word, vector)) return vector;
  constexpr size_t kMostSuggested = 100'000;
  std::vector<std::string_view> frequent(std::min(words().size(), kMostSuggested));
  for (size_t id = 0; id < frequent.size(); ++id) frequent[id] = words()[id];
  throw Error("{}: {} is not in the model's vocabulary{}", state_->model.state().name(),
              quote(word), printable(did_you_mean(word, frequent)));
}

double Vectors::similarity(std::string_view first, std::string_view second) const {
  const std::vector<float> known = at(first);  // so that the first unknown word is the one named
  return cosine(known, at(second));
}

std::vector<uint32_t> Vectors::classes(size_t count, const Context& context) const {
  if (count == 0) throw UsageError("words need one class or more");
  return supervised(
      context, [&](const Context& inner) { return word_classes(state_->vectors, count, inner); });
}

struct NearestWords::Search {
  Vectors vectors;
  NeighborSearch search;
};

NearestWords::NearestWords(const Vectors& vectors, std::vector<uint32_t> among,
                           const Context& context, RankBy by) {
  for (const uint32_t id : among) check_id(id, vectors.words());
  const Vectors::State& given = vectors.state();
  const Vectors asked = given.table == VectorTable::chosen && by == RankBy::context
                            ? Vectors(given.model, query_table(by))
                            : vectors;
  supervise(context, [&](const Context& inner) {
    search_ = given.model.state().blaming([&] {
      return std::make_shared<const Search>(
          Search{asked, NeighborSearch(content_of(given.model), asked.state().vectors,
                                       std::move(among), by, inner)});
    });
  });
}

size_t NearestWords::batch_size(size_t k) const { return search_->search.batch_size(k); }

std::vector<Neighbors> NearestWords::find(std::span<const Query> queries, size_t k,
                                          const Context& context) const {
  const Vectors& vectors = search_->vectors;
  const RankBy by = search_->search.by();
  Queries points(vectors.dim(), by);
  std::vector<float> vector(vectors.dim());
  for (const Query& query : queries) {
    std::vector<float> direction(vectors.dim());
    std::vector<uint32_t> given;
    for (const auto& [word, weight] : query) {
      vectors.lookup(word, vector);
      if (by == RankBy::cosine) normalize(vector);
      for (size_t i = 0; i < vector.size(); ++i) direction[i] += weight * vector[i];
      given.push_back(vectors.find(word));
    }
    if (!query.empty()) points.add(direction, given);
  }
  auto answers = supervised(
      context, [&](const Context& inner) { return search_->search.nearest(points, k, inner); });
  std::vector<Neighbors> all;
  auto next = answers.begin();
  for (const Query& query : queries)
    all.push_back(query.empty() ? Neighbors() : std::move(*next++));
  return all;
}

void NearestWords::for_each_word(size_t k,
                                 const std::function<void(uint32_t, const Neighbors&)>& take,
                                 const Context& context) const {
  supervise(context, [&](const Context& inner) { search_->search.nearest_to_all(k, take, inner); });
}

void export_vectors(const TrainedModel& model, const std::string& path,
                    const ExportOptions& options, const Context& context) {
  const std::vector<std::string> paths = export_paths(path, options.format);
  for (const std::string& file : paths) check_output(file, {&model.path(), 1});
  const Vectors exported(model, options.table);
  const WordVectors& vectors = exported.state().vectors;
  supervise(context, [&](const Context& inner) {
    const Matrix<float> rotation =
        options.align_to ? rotation_onto(*options.align_to, model, options.table, inner)
                         : Matrix<float>();
    write_vectors(vectors, path, {options.format, rotation.view(), options.space_as}, inner);
    inner.note(fmt::format("wrote {} vectors of dimension {} to {}{}", vectors.size(),
                           vectors.dim(), printable(paths[0]),
                           paths.size() > 1 ? ", and their words to " + printable(paths[1]) : ""));
  });
}

}  // namespace wordkiln
