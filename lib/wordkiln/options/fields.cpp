#include "wordkiln/options/fields.h"

#include "wordkiln/base/error.h"
#include "wordkiln/options/values.h"

namespace wordkiln::fields {
namespace {

using Texts = OptionField::Texts;

template <class T, class Parse, class Print>
OptionField single(Member<T> member, const char* placeholder, const std::string& accepts,
                   Parse parse, Print print) {
  return {
      .placeholder = placeholder,
      .accepts = accepts,
      .set = [=](Options& options, const Texts& texts) { member.in(options) = parse(texts[0]); },
      .get = [=](const Options& options) { return Texts{print(member.in(options))}; }};
}

// Lets `word` stand for the value `special`.
template <class T>
OptionField with_word(OptionField field, Member<T> member, const char* word, T special) {
  field.accepts += fmt::format(", or {}", word);
  field.set = [=, set = field.set](Options& options, const Texts& texts) {
    if (!same_name(texts[0], word)) return set(options, texts);
    member.in(options) = special;
  };
  field.get = [=, get = field.get](const Options& options) {
    return member.in(options) == special ? Texts{word} : get(options);
  };
  return field;
}

template <class T>
OptionField with_auto(OptionField field, Member<T> member, T special) {
  field.takes_auto = true;
  return with_word(std::move(field), member, "auto", special);
}

}  // namespace

OptionField count(Member<uint64_t> member, uint64_t min, uint64_t max) {
  return single(
      member, "N", describe_range(static_cast<double>(min), static_cast<double>(max)),
      [=](std::string_view text) { return parse_count(text, min, max); },
      [](uint64_t value) { return std::to_string(value); });
}

OptionField count_or_auto(Member<uint64_t> member, uint64_t min, uint64_t max) {
  return with_auto(count(member, min, max), member, kAuto);
}

OptionField count_or_all(Member<uint64_t> member, uint64_t min, uint64_t max) {
  return with_word(count(member, min, max), member, "all", kWholeRecord);
}

OptionField real(Member<double> member, double min, double max) {
  return single(
      member, "X", describe_range(min, max),
      [=](std::string_view text) { return parse_real(text, min, max); },
      [](double value) {
        // YAML 1.1 takes 1e-05 for a string, and 1.0e-05 for a number.
        std::string text = fmt::format("{}", value);
        if (text.find('e') == 1) text.insert(1, ".0");
        return text;
      });
}

OptionField real_or_auto(Member<double> member, double min, double max) {
  return with_auto(real(member, min, max), member, kAutoReal);
}

OptionField toggle(Member<bool> member) {
  auto field = single(member, "", "true, false", parse_switch,
                      [](bool value) { return value ? "true" : "false"; });
  field.shape = OptionField::Shape::toggle;
  return field;
}

OptionField lengths(Member<LengthRange> member) {
  return single(member, "MIN-MAX", "such as 3-6, or 0", parse_lengths, [](LengthRange range) {
    return range.max == 0 ? "0" : fmt::format("{}-{}", range.min, range.max);
  });
}

OptionField lengths_or_auto(Member<LengthRange> member) {
  return with_auto(lengths(member), member, kAutoLengths);
}

OptionField interval(Member<Interval> member) {
  return single(member, "TIME", "such as 30s, 10m or 1epoch, or 0", parse_interval,
                [](Interval every) {
                  if (every.epochs > 0) return fmt::format("{}epoch", every.epochs);
                  return every.seconds > 0 ? fmt::format("{}s", every.seconds) : "0";
                });
}

OptionField text(Member<std::string> member, std::string placeholder) {
  return {.placeholder = std::move(placeholder),
          .set = [=](Options& options, const Texts& texts) { member.in(options) = texts[0]; },
          .get =
              [=](const Options& options) {
                return member.in(options).empty() ? Texts{} : Texts{member.in(options)};
              }};
}

OptionField texts(Member<Texts> member, std::string placeholder) {
  return {.shape = OptionField::Shape::list,
          .placeholder = std::move(placeholder),
          .set = [=](Options& options, const Texts& texts) { member.in(options) = texts; },
          .get = [=](const Options& options) { return member.in(options); }};
}

OptionField path(Member<std::string> member, std::string placeholder) {
  auto field = text(member, std::move(placeholder));
  field.names_file = true;
  return field;
}

OptionField paths(Member<Texts> member) {
  auto field = texts(member, "FILE");
  field.names_file = true;
  return field;
}

OptionField choice_or_path(Member<std::string> member, Names names) {
  auto field = single(
      member, "NAME", join_names(names) + ", or a file",
      [=](const std::string& text) {
        for (const auto name : names) {
          if (same_name(text, name)) return std::string(name);
        }
        return text;
      },
      [](const std::string& value) { return value; });
  field.choices.assign(names.begin(), names.end());
  field.names_file = true;
  return field;
}

OptionField indexed_choice(Names names, std::function<void(Options&, size_t)> set,
                           std::function<size_t(const Options&)> get) {
  return {.placeholder = "NAME",
          .accepts = join_names(names),
          .choices = {names.begin(), names.end()},
          .takes_auto = names.front() == "auto",
          .set = [names, set = std::move(set)](
                     Options& options,
                     const Texts& texts) { set(options, parse_choice(texts[0], names)); },
          .get = [names, get = std::move(get)](
                     const Options& options) { return Texts{std::string(names[get(options)])}; }};
}

}  // namespace wordkiln::fields
