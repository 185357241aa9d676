#include "app/arguments.h"

#include "app/option_help.h"
#include "wordkiln/base/error.h"
#include "wordkiln/options/values.h"

namespace wordkiln::app {
namespace {

using Texts = std::vector<std::string>;
using Takes = Argument::Takes;

// All of an option's flag but what it assigns to.
Argument flag_for(const Option& option) {
  const OptionField& field = option.field;
  Argument argument{.names = option.flag(),
                    .placeholder = field.placeholder,
                    .help = std::string(option.help),
                    .choices = field.choices,
                    .section = std::string(title_of(option.group))};
  if (option.key == "input" || option.key == "output") {
    argument.names = fmt::format("-{},{}", option.key.front(), argument.names);
  }
  if (field.shape == OptionField::Shape::toggle) {
    argument.takes = Takes::nothing;
  } else if (field.shape == OptionField::Shape::list) {
    argument.takes = field.names_file ? Takes::many : Takes::one_each_time;
  } else if (!field.accepts.empty()) {
    argument.help += fmt::format(" Values: {}.", field.accepts);
  }
  return argument;
}

}  // namespace

Argument& Arguments::add(Argument argument) { return list_.emplace_back(std::move(argument)); }

Argument& Arguments::positional(std::string name, std::string& value, std::string help) {
  Argument& argument = text(std::move(name), "", value, std::move(help));
  argument.required = true;
  return argument;
}

Argument& Arguments::positionals(std::string name, Texts& values, std::string help) {
  Argument& argument = texts(std::move(name), "", values, std::move(help));
  argument.takes = Takes::many;
  return argument;
}

Argument& Arguments::flag(std::string names, bool& value, std::string help) {
  return add({std::move(names), "", std::move(help), Takes::nothing,
              [&value](const Texts& texts) { value = parse_switch(texts.back()); }});
}

Argument& Arguments::text(std::string names, std::string placeholder, std::string& value,
                          std::string help) {
  return add({std::move(names), std::move(placeholder), std::move(help), Takes::one,
              [&value](const Texts& texts) { value = texts.back(); }});
}

Argument& Arguments::texts(std::string names, std::string placeholder, Texts& values,
                           std::string help) {
  return add({std::move(names), std::move(placeholder), std::move(help), Takes::one_each_time,
              [&values](const Texts& texts) { values = texts; }});
}

Argument& Arguments::count(std::string names, size_t& value, size_t min, size_t max,
                           std::string help) {
  return add({std::move(names), "N", std::move(help), Takes::one,
              [=, &value](const Texts& texts) { value = parse_count(texts.back(), min, max); }});
}

Argument& Arguments::real(std::string names, double& value, double min, double max,
                          std::string help) {
  return add({std::move(names), "X", std::move(help), Takes::one,
              [=, &value](const Texts& texts) { value = parse_real(texts.back(), min, max); }});
}

Argument& Arguments::choice(std::string names, std::string& value,
                            std::vector<std::string_view> choices, std::string help) {
  help += fmt::format(" Values: {}.", join_names(choices));
  const auto assign = [choices, &value](const Texts& texts) {
    value = choices[parse_choice(texts.back(), choices)];
  };
  return add({std::move(names), "NAME", std::move(help), Takes::one, assign, std::move(choices)});
}

void Arguments::quiet(bool& value) {
  flag("-q,--quiet", value, "Print no progress, only warnings and errors.");
}

void Arguments::threads(size_t& value) {
  const Option& option = find_option("threads");
  add({option.flag(), "N", std::string(option.help), Takes::one, [&](const Texts& texts) {
         Options options;
         option.field.set(options, texts);
         value = options.threads;
       }});
}

void Arguments::reading(InputOptions& input) {
  for (const Option& option : option_list()) {
    if (option.group != OptionGroup::reading) continue;
    add(flag_for(option)).assign = [&](const Texts& texts) {
      Options options{.reading = input};
      option.field.set(options, texts);
      input = options.reading;
    };
  }
}

void Arguments::training(Settings& settings) {
  for (const Option& option : option_list()) {
    Argument& argument = add(flag_for(option));
    argument.assign = [&](const Texts& texts) {
      settings.push_back({std::string(option.key), texts, option.flag()});
    };
    const std::string usual = describe_default(option);
    if (!usual.empty() && usual != "false") argument.help += fmt::format(" Default: {}.", usual);
    if (const auto scope = describe_scope(option); !scope.empty()) argument.help += " " + scope;
  }
}

}  // namespace wordkiln::app
