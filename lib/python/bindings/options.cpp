#include "wordkiln/options.h"

#include <algorithm>

#include "context.h"
#include "text.h"

namespace wordkiln::python {
namespace {

InputOptions reading_of(const Keywords& keywords) {
  Options options;
  for (const auto& [key, values] : keywords)
    apply_setting({key, strings_of(values), key_in_backticks(key)}, options);
  return options.reading;
}

// The keywords lie over the config, and that over `base`.
Options options_of(const Keywords& base, const std::optional<Text>& config,
                   const Keywords& keywords, bool has_initial_model, const Context& context) {
  Settings settings;
  append_settings(base, settings);
  for (Setting& setting : config ? read_config(*config) : Settings())
    settings.push_back(std::move(setting));
  append_settings(keywords, settings);
  Options options = resolve_options(settings, context);
  const auto sets_dim = [](const Setting& setting) { return same_name(setting.key, "dim"); };
  if (has_initial_model && std::none_of(settings.begin(), settings.end(), sets_dim))
    options.dim = kAuto;  // as for a file that `init` names
  return options;
}

nb::list list_options() {
  constexpr const char* kShapes[] = {"single", "list", "toggle"};
  nb::list all;
  for (const OptionInfo& option : describe_options()) {
    nb::dict entry;
    entry["key"] = option.key;
    entry["section"] = option.section;
    entry["help"] = option.help;
    entry["shape"] = kShapes[static_cast<size_t>(option.shape)];
    entry["placeholder"] = option.placeholder;
    entry["accepts"] = option.accepts;
    entry["choices"] = option.choices;
    entry["names_file"] = option.names_file;
    entry["for_reading"] = option.for_reading;
    entry["usual"] = option.usual;
    entry["scope"] = option.scope;
    all.append(entry);
  }
  return all;
}

}  // namespace

void bind_options(nb::module_& module) {
  nb::class_<InputOptions>(module, "InputOptions")
      .def("__init__", [](InputOptions* self, const Keywords& keywords) {
        new (self) InputOptions(reading_of(keywords));
      });
  nb::class_<Options>(module, "Options")
      .def("__init__",
           [](Options* self, const Keywords& base, const std::optional<Text>& config,
              const Keywords& keywords, bool has_initial_model, Caller& caller) {
             new (self) Options(caller.run([&](const Context& context) {
               return options_of(base, config, keywords, has_initial_model, context);
             }));
           })
      .def_ro("reading", &Options::reading)
      .def_ro("model", &Options::model);
  module.def("describe_options", list_options);
  module.def("parse_seconds", parse_seconds);
  module.def("parse_size", parse_size);
  module.def("did_you_mean", [](const Text& text, const std::vector<std::string>& names) {
    return to_python(did_you_mean(text, std::vector<std::string_view>(names.begin(), names.end())));
  });
}

}  // namespace wordkiln::python
