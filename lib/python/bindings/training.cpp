#include "context.h"
#include "sources.h"
#include "text.h"
#include "wordkiln/train.h"

namespace wordkiln::python {
namespace {

TrainingData data_of(const std::optional<Records>& input, const std::vector<Records>& valid,
                     const std::optional<TrainedModel>& initial) {
  return {input ? input->source : nullptr, sources_of(valid), initial};
}

nb::object labels_of(const std::vector<std::string>& labels, bool exclusive) {
  if (exclusive && labels.size() == 1) return to_python(labels.front());
  nb::list list;
  for (const std::string& label : labels) list.append(to_python(label));
  return list;
}

nb::list rows_of(const Audit& found, bool has_ids) {
  nb::list rows;
  for (const Suspect& suspect : found.suspects) {
    nb::dict row;
    row["id"] = suspect.number;
    if (has_ids) row["id"] = to_python(suspect.id);
    if (has_ids && suspect.id_is_number)
      row["id"] = nb::module_::import_("json").attr("loads")(to_python(suspect.id));
    row["given"] = labels_of(suspect.given, found.exclusive);
    row["suggested"] = labels_of(suspect.suggested, found.exclusive);
    row["score"] = suspect.score;
    row["text"] = to_python(suspect.text);
    rows.append(row);
  }
  return rows;
}

}  // namespace

void bind_training(nb::module_& module) {
  module.def("train", [](const std::optional<Records>& input, const std::vector<Records>& valid,
                         const std::optional<TrainedModel>& initial, const Options& options,
                         Caller& caller) {
    return caller.run([&](const Context& context) {
      return train(data_of(input, valid, initial), options, context);
    });
  });
  module.def("tune", [](const std::optional<Records>& input, const std::vector<Records>& valid,
                        const std::optional<TrainedModel>& initial, const Options& options,
                        double seconds, const std::string& metric, std::optional<size_t> k,
                        const std::vector<std::string>& fixed, Caller& caller) {
    return caller.run([&](const Context& context) {
      return tune(data_of(input, valid, initial), options, {seconds, metric, k, fixed}, context);
    });
  });
  module.def("audit", [](const std::optional<Records>& input, const std::vector<Records>& valid,
                         const std::optional<TrainedModel>& initial, const Options& options,
                         size_t count, Caller& caller) {
    const Audit found = caller.run([&](const Context& context) {
      return audit(data_of(input, valid, initial), options, count, context);
    });
    return rows_of(found, !options.reading.id_field.empty());
  });
}

}  // namespace wordkiln::python
