#include "wordkiln/model.h"

#include <algorithm>

#include "arrays.h"
#include "context.h"
#include "text.h"
#include "wordkiln/options.h"
#include "wordkiln/output.h"

namespace wordkiln::python {
namespace {

ModelFormat format_of(bool fasttext) { return fasttext ? ModelFormat::fasttext : ModelFormat::wk; }

nb::object bytes_of(const TrainedModel& model) {
  const uint64_t size = without_gil([&] { return file_size(model, ModelFormat::wk); });
  nb::object bytes = checked(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
  char* end = PyBytes_AsString(bytes.ptr());
  without_gil([&] {
    serialize(model,
              [&](std::string_view piece) { end = std::copy_n(piece.data(), piece.size(), end); });
  });
  return bytes;
}

TrainedModel quantized(const TrainedModel& model, std::string_view method, size_t piece_width,
                       std::optional<size_t> keep, std::optional<uint64_t> max_size, bool fasttext,
                       Caller& caller) {
  constexpr std::string_view kMethods[] = {"auto", "int8", "pq"};
  const QuantizeOptions options{.method = QuantizeOptions::Method(parse_choice(method, kMethods)),
                                .piece_width = piece_width,
                                .keep = keep,
                                .max_size = max_size,
                                .format = format_of(fasttext)};
  return caller.run([&](const Context& context) { return quantize(model, options, context); });
}

void bind_vocabulary(nb::module_& module) {
  nb::class_<Vocabulary>(module, "Vocabulary")
      .def("__len__", &Vocabulary::size)
      .def("names", names_of)
      .def("counts",
           [](const Vocabulary& self) {
             return to_array(std::vector(self.counts().begin(), self.counts().end()));
           })
      .def("find", [](const Vocabulary& self, const Text& name) {
        const uint32_t id = self.find(name);
        return id == Vocabulary::kAbsent ? std::nullopt : std::optional(id);
      });
}

}  // namespace

void bind_model(nb::module_& module) {
  bind_vocabulary(module);
  nb::class_<TrainedModel>(module, "TrainedModel")
      .def("__init__",
           [](TrainedModel* self, const Text& path) {
             new (self) TrainedModel(without_gil([&] { return TrainedModel(path); }));
           })
      .def_static("from_bytes",
                  [](const nb::bytes& content) {
                    const std::string_view bytes(content.c_str(), content.size());
                    return without_gil([&] { return deserialize(bytes); });
                  })
      .def("to_bytes", bytes_of)
      .def("save",
           [](const TrainedModel& self, const Text& path, bool fasttext) {
             without_gil([&] { save_as(self, path, format_of(fasttext)); });
           })
      .def("export_fasttext",
           [](const TrainedModel& self, const Text& path, const Text& space_as, Caller& caller) {
             caller.run([&](const Context& context) {
               const std::string& joiner = space_as;
               save_as(joiner.empty() ? self : with_label_spaces_as(self, joiner), path,
                       ModelFormat::fasttext, context);
             });
           })
      .def_prop_ro("options", &TrainedModel::options)
      .def_prop_ro("is_regressor", &TrainedModel::is_regressor)
      .def_prop_ro("words", &TrainedModel::words)
      .def_prop_ro("labels", &TrainedModel::labels)
      .def("info_json", describe_as_json)
      .def("config",
           [](const TrainedModel& self) -> nb::object {
             const std::optional<std::string> config = describe(self).config;
             return config ? nb::object(to_python(*config)) : nb::none();
           })
      .def("with_metadata", with_metadata)
      .def("quantize", quantized);
  module.def("check_writable", [](const Text& output, const std::vector<Text>& inputs) {
    check_writable(output, strings_of(inputs));
  });
}

}  // namespace wordkiln::python
