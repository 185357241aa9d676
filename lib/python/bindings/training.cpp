#include "context.h"
#include "sources.h"
#include "wordkiln/train.h"

namespace wordkiln::python {
namespace {

TrainingData data_of(const std::optional<Records>& input, const std::vector<Records>& valid,
                     const std::optional<TrainedModel>& initial) {
  return {input ? input->source : nullptr, sources_of(valid), initial};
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
  module.def("count_words", [](const Records& input, const Options& options, Caller& caller) {
    return caller.run(
        [&](const Context& context) { return count_words({input.source}, options, context); });
  });
}

}  // namespace wordkiln::python
