#include "wordkiln/vectors.h"

#include "arrays.h"
#include "context.h"
#include "sources.h"
#include "text.h"
#include "vector_choices.h"
#include "wordkiln/options.h"

namespace wordkiln::python {
namespace {

Array<const float> matrix_of(const Vectors& vectors) {
  const MatrixView<const float> view = without_gil([&] { return vectors.matrix(); });
  return {
      view.data, {view.rows, view.cols}, owner_of(vectors), {static_cast<int64_t>(view.stride), 1}};
}

// The library's only complaint about a word is that it has no vector.
template <class Lookup>
auto with_key_error(const Lookup& lookup) {
  try {
    return lookup();
  } catch (const Exception& error) {
    throw nb::key_error(error.what());
  }
}

// Python's `NearestWords`.
struct WordSearch {
  Vectors vectors;
  NearestWords nearest;
};

nb::list find_nearest(const WordSearch& search,
                      const std::vector<std::vector<std::pair<Text, float>>>& given, size_t k,
                      Caller& caller) {
  std::vector<Query> queries;
  for (const auto& words : given) {
    Query& query = queries.emplace_back();
    for (const auto& weighted : words) {
      with_key_error([&] { return search.vectors.at(weighted.first); });
      query.push_back({weighted.first, weighted.second});
    }
  }
  const Vocabulary& words = search.vectors.words();
  k = std::min(k, words.size());
  nb::list all;
  for (std::span<const Query> rest = queries; !rest.empty();) {
    const auto batch = rest.first(std::min(rest.size(), search.nearest.batch_size(k)));
    rest = rest.subspan(batch.size());
    const auto find = [&](const Context& context) {
      return search.nearest.find(batch, k, context);
    };
    for (const Neighbors& neighbors : caller.run(find)) {
      nb::list pairs;
      for (const auto [id, cosine] : neighbors)
        pairs.append(nb::make_tuple(to_python(words[id]), cosine));
      all.append(pairs);
    }
  }
  return all;
}

Array<float> embed_records(const TrainedModel& model, const Records& records,
                           std::string_view pooling, Caller& caller) {
  const Pooling chosen = parse_pooling(pooling);
  Embeddings all = caller.run(
      [&](const Context& context) { return embed(model, records.source, context, chosen); });
  const size_t rows = all.values.size() / all.dim;
  return to_array(std::move(all.values), {rows, all.dim});
}

void export_table(const TrainedModel& model, const Text& path, std::string_view format,
                  const std::optional<Text>& table, const std::optional<TrainedModel>& align_to,
                  const Text& space_as, Caller& caller) {
  constexpr std::string_view kFormats[] = {"word2vec", "word2vec-text", "glove", "npy",
                                           "projector"};
  const ExportOptions options{VectorFormat(parse_choice(format, kFormats)),
                              table ? parse_table(*table) : VectorTable::chosen, align_to,
                              space_as};
  caller.run([&](const Context& context) { export_vectors(model, path, options, context); });
}

}  // namespace

void bind_vectors(nb::module_& module) {
  nb::class_<Vectors>(module, "Vectors")
      .def("__init__",
           [](Vectors* self, const TrainedModel& model, std::string_view name) {
             const VectorTable table = parse_table(name);
             new (self) Vectors(without_gil([&] { return Vectors(model, table); }));
           })
      .def("names", [](const Vectors& self) { return names_of(self.words()); })
      .def("matrix", matrix_of)
      .def("find",
           [](const Vectors& self, const Text& word) {
             const uint32_t id = self.find(word);
             return id == Vocabulary::kAbsent ? std::nullopt : std::optional(id);
           })
      .def("at",
           [](const Vectors& self, const Text& word) {
             return to_array(with_key_error([&] { return self.at(word); }));
           })
      .def("similarity", [](const Vectors& self, const Text& first, const Text& second) {
        return with_key_error([&] { return self.similarity(first, second); });
      });
  nb::class_<WordSearch>(module, "NearestWords")
      .def("__init__",
           [](WordSearch* self, const Vectors& vectors, std::string_view by, Caller& caller) {
             const RankBy chosen = parse_ranking(by);
             const auto make = [&](const Context& context) {
               return NearestWords(vectors, {}, context, chosen);
             };
             new (self) WordSearch{vectors, caller.run(make)};
           })
      .def("find", find_nearest);
  module.def("embed", embed_records);
  module.def("export_vectors", export_table);
}

}  // namespace wordkiln::python
