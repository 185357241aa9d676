#include "app/arguments.h"
#include "app/errors.h"

namespace wordkiln::app {
namespace {

using Texts = std::vector<std::string>;
using Takes = Argument::Takes;

// All of an option's flag but what it assigns to.
Argument flag_for(const OptionInfo& option) {
  Argument argument{.names = key_as_flag(option.key),
                    .placeholder = option.placeholder,
                    .help = std::string(option.help),
                    .choices = option.choices,
                    .section = std::string(option.section)};
  if (option.key == "input" || option.key == "output") {
    argument.names = fmt::format("-{},{}", option.key.front(), argument.names);
  }
  if (option.key == "label_field") {
    argument.if_repeated =
        "give it only once; for a column for each label, use --label-columns A,B";
  }
  if (option.shape == OptionInfo::Shape::toggle) {
    argument.takes = Takes::nothing;
  } else if (option.shape == OptionInfo::Shape::list) {
    argument.takes = option.names_file ? Takes::many : Takes::one_each_time;
  } else if (!option.accepts.empty()) {
    argument.help += fmt::format(" Values: {}.", option.accepts);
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

void Arguments::threads() {
  for (const OptionInfo& option : describe_options()) {
    if (option.key != "threads") continue;
    add({"--threads", "N", std::string(option.help), Takes::one, [this](const Texts& texts) {
           Options options;
           apply_setting({"threads", texts}, options);
           threads_ = options.threads;
         }});
  }
}

void Arguments::model(std::string& path) {
  positional("MODEL", path, "A .wk model or checkpoint, or a word2vec, GloVe or fastText file.");
}

void Arguments::reading(InputOptions& input, bool may_reply) {
  for (const OptionInfo& option : describe_options()) {
    if (!option.for_reading) continue;
    add(flag_for(option)).assign = [&, may_reply](const Texts& texts) {
      Options options{.reading = input};
      apply_setting({std::string(option.key), texts}, options);
      if (!may_reply && options.reading.bad_records == BadRecords::reply)
        throw UsageError("only predict can reply to a bad record; use --bad-records skip");
      input = options.reading;
    };
  }
}

void Arguments::training(Settings& settings) {
  for (const OptionInfo& option : describe_options()) {
    Argument& argument = add(flag_for(option));
    argument.assign = [&](const Texts& texts) {
      settings.push_back({std::string(option.key), texts, key_as_flag(option.key)});
    };
    const std::string& usual = option.usual;
    if (!usual.empty() && usual != "false") argument.help += fmt::format(" Default: {}.", usual);
    if (!option.scope.empty()) argument.help += " " + option.scope;
  }
}

}  // namespace wordkiln::app
