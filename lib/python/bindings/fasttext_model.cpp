#include "arrays.h"
#include "context.h"
#include "text.h"
#include "wordkiln/fasttext.h"
#include "wordkiln/options.h"
#include "wordkiln/vectors.h"

namespace wordkiln::python {
namespace {

using CopyRow = void (FastTextTables::*)(size_t, float*) const;

struct Tables : FastTextTables {
  explicit Tables(const TrainedModel& trained) : FastTextTables(trained), model(trained) {}

  TrainedModel model;
  Embedder embed;  // made when first needed
};

nb::dict header_of(const Tables& tables) {
  const FastTextHeader header = fasttext_header(tables.model);
  nb::dict values;
  for (const auto& [name, value] : {std::pair{"dim", header.dim},
                                    {"ws", header.window},
                                    {"epoch", header.epochs},
                                    {"minCount", header.min_count},
                                    {"neg", header.negatives},
                                    {"wordNgrams", header.word_ngrams},
                                    {"loss", header.loss},
                                    {"model", header.kind},
                                    {"bucket", header.buckets},
                                    {"minn", header.shortest_ngram},
                                    {"maxn", header.longest_ngram},
                                    {"lrUpdateRate", header.rate_update}}) {
    values[name] = value;
  }
  values["t"] = header.subsample;
  return values;
}

Array<float> matrix_of(const Tables& tables, size_t rows, CopyRow copy_row) {
  const size_t dim = tables.dim();
  return to_array(without_gil([&] {
                    std::vector<float> values(rows * dim);
                    for (size_t id = 0; id < rows; ++id) (tables.*copy_row)(id, &values[id * dim]);
                    return values;
                  }),
                  {rows, dim});
}

Array<float> input_row(const Tables& tables, int64_t id) {
  if (id < 0 || static_cast<size_t>(id) >= tables.input_rows())
    throw nb::index_error(("the input matrix has no row " + std::to_string(id)).c_str());
  std::vector<float> row(tables.dim());
  tables.copy_input_row(id, row.data());
  return to_array(std::move(row));
}

Array<float> word_vector(const Tables& tables, const Text& word) {
  std::vector<float> vector(tables.dim());
  tables.copy_word_vector(word, vector.data());
  return to_array(std::move(vector));
}

Array<float> sentence_vector(Tables& tables, const Text& line) {
  if (line.find('\n') != std::string::npos)
    throw nb::value_error("get_sentence_vector processes one line at a time; remove the '\\n'");
  if (!tables.embed) tables.embed = make_embedder(tables.model);
  const std::span<const float> vector = tables.embed({.text = line});
  return to_array(std::vector(vector.begin(), vector.end()));
}

nb::list subwords_of(const Tables& tables, const Text& word) {
  nb::list all;
  for (const auto& [text, row] : tables.subwords(word))
    all.append(nb::make_tuple(to_python(text), row));
  return all;
}

TrainedModel replaced(const Tables& tables, const FixedTable& input, const FixedTable& output) {
  return without_gil([&] { return tables.replaced(view_of(input), view_of(output)); });
}

Options options_of(std::string_view kind, const std::vector<std::pair<Text, Text>>& settings,
                   const Text& label_prefix) {
  Options options = fasttext_options(kind);
  for (const auto& [key, value] : settings)
    apply_setting({key, {value}, key_in_backticks(key)}, options);
  options.reading.label_prefix = label_prefix;
  return options;
}

TrainedModel quantized(const TrainedModel& model, std::optional<size_t> keep, size_t piece_width,
                       bool scales_rows, bool codes_output, const std::optional<Options>& retrain,
                       Caller& caller) {
  const QuantizeOptions options{.piece_width = piece_width,
                                .scales_rows = scales_rows,
                                .codes_output = codes_output,
                                .keep = keep,
                                .retrain = retrain};
  return caller.run([&](const Context& context) { return quantize(model, options, context); });
}

}  // namespace

void bind_fasttext_model(nb::module_& module) {
  nb::class_<Tables>(module, "FastTextTables")
      .def(nb::init<const TrainedModel&>())
      .def("header", header_of)
      .def_prop_ro("lr", [](const Tables& self) { return self.model.options().lr; })
      .def_prop_ro("label_prefix",
                   [](const Tables& self) { return to_python(label_prefix(self.model)); })
      .def_prop_ro("is_quantized", [](const Tables& self) { return self.is_quantized(); })
      .def("input_matrix",
           [](const Tables& self) {
             return matrix_of(self, self.input_rows(), &FastTextTables::copy_input_row);
           })
      .def("output_matrix",
           [](const Tables& self) {
             return matrix_of(self, self.output_rows(), &FastTextTables::copy_output_row);
           })
      .def("input_row", input_row)
      .def("word_vector", word_vector)
      .def("sentence_vector", sentence_vector)
      .def("subwords", subwords_of)
      .def("row_of_ngram",
           [](const Tables& self, const Text& ngram) { return self.row_of_ngram(ngram); })
      .def("replaced", replaced);
  module.def("fasttext_options", options_of);
  module.def("quantize_fasttext", quantized);
  module.def("cpu_count", [] { return Context().thread_count(); });
}

}  // namespace wordkiln::python
