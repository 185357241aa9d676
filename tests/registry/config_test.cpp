#include "wordkiln/options/config.h"

#include <doctest/doctest.h>

#include <set>

#include "tests/support/messages.h"
#include "wordkiln/base/error.h"
#include "wordkiln/options/option_list.h"
#include "wordkiln/options/values.h"
#include "wordkiln/registry/kinds.h"
#include "wordkiln/registry/resolve.h"

namespace wordkiln {
namespace {

Options resolve_yaml(const std::string& yaml) {
  return resolve_settings(parse_config(yaml, "c.yaml"), {});
}

TEST_CASE("counts are read as people write them, and nothing ambiguous is") {
  for (const char* text : {"2000000", "2_000_000", "2e6", "2.0E+6", "+2000000"}) {
    CHECK(parse_count(text, 0, UINT64_MAX) == 2'000'000);
  }
  CHECK(parse_count("18446744073709551615", 0, UINT64_MAX) == UINT64_MAX);
  for (const char* text : {"", "-1", "1.5", "10.000", "1,000", "1e-1", "0x10", "5x", "nan", "1e99",
                           "18446744073709551616"}) {
    CHECK_THROWS_AS(parse_count(text, 0, UINT64_MAX), UsageError);
  }
  for (const char* text : {"nan", "inf", "1e999", "0,5", "", "-0.1"}) {
    CHECK_THROWS_AS(parse_real(text, 0, 1e300), UsageError);
  }
}

TEST_CASE("times, intervals and lengths") {
  CHECK(parse_seconds("90") == 90);
  CHECK(parse_seconds("1.5m") == 90);
  CHECK(parse_seconds("2 H") == 7200);
  CHECK(parse_interval("10m") == Interval{.seconds = 600});
  CHECK(parse_interval("2epochs") == Interval{.epochs = 2});
  CHECK(parse_interval("0") == Interval{});
  CHECK(parse_lengths("3-6") == LengthRange{3, 6});
  CHECK(parse_lengths("4") == LengthRange{4, 4});
  CHECK(parse_lengths("0") == LengthRange{});
  for (const char* text : {"5", "-1s", "s", "1.5epoch", "3days"}) {
    CHECK_THROWS_AS(parse_interval(text), UsageError);
  }
  for (const char* text : {"6-3", "0-3", "3-", "-3", "3-99"}) {
    CHECK_THROWS_AS(parse_lengths(text), UsageError);
  }
}

TEST_CASE("every option has its own key, and reads back what it prints") {
  std::set<std::string_view> keys;
  for (const Option& option : option_list()) {
    CAPTURE(std::string(option.key));
    CHECK(keys.insert(option.key).second);
    auto values = option.field.get({});
    Options options;
    if (values.empty()) {  // it prints nothing until it is set
      option.field.set(
          options, {std::string(option.field.choices.empty() ? "1" : option.field.choices.back())});
      values = option.field.get(std::exchange(options, {}));
      CHECK(!values.empty());
    }
    option.field.set(options, values);
    CHECK(option.field.get(options) == values);
  }
}

TEST_CASE("auto stands for the model's default") {
  CHECK(resolve_yaml("dim: auto\nlr: auto\nloss: auto").dim == Options().dim);
  CHECK(resolve_yaml("model: classifier\nlr: auto").lr == kAutoReal);
  CHECK(resolve_yaml("model: classifier\nlr: 0").lr == 0);
  CHECK_THROWS_AS(resolve_yaml("model: classifier\nlr: -1"), UsageError);
  CHECK_THROWS_AS(resolve_yaml("model: classifier\ndim: 0"), UsageError);
}

TEST_CASE("each kind names only options that are for some kinds, and each of those has a kind") {
  for (const auto& kind : all_kinds()) {
    for (const std::string_view key : kind->traits().keys)
      CHECK(find_option(key).scope == Scope::some_kinds);
    CHECK(&kind_of(checked(kind->traits().defaults, false)) == kind.get());
  }
  for (const Option& option : option_list()) {
    CHECK_FALSE(kind_names([&](const Kind& kind) { return kind.takes(option); }).empty());
  }
}

TEST_CASE("an option that has no effect draws a warning") {
  const auto warnings_of = [](const std::string& yaml) {
    Warnings warnings;
    resolve_settings(parse_config(yaml, "c.yaml"), {&warnings});
    return warnings.text;
  };
  CHECK(warnings_of("buckets: 9") == "c.yaml:1: buckets has no effect without --char-ngrams\n");
  CHECK(warnings_of("buckets: 9\nchar_ngrams: 3-6").empty());
  CHECK_MENTIONS(warnings_of("model: classifier\nbuckets: 9"), "without --compatible fasttext");
  CHECK_MENTIONS(warnings_of("model: classifier\nnegatives: 9"), "without --loss sampled_softmax");
  const std::string fasttext = "model: classifier\ncompatible: fasttext\nbuckets: 9\n";
  CHECK(warnings_of(fasttext).empty());
  CHECK_MENTIONS(warnings_of(fasttext + "char_ngrams: 0\nword_ngrams: 1"), "has no effect");
}

TEST_CASE("any text survives being written as YAML") {
  for (const char* text : {"-", ",", " ", "\t", "a: b", "# c", "null", "~", "[x]", "*a", "'\"",
                           "two\nlines", "語", "007", "true", " padded ", "\\", "%", "?"}) {
    Options options = resolve_yaml("model: classifier");
    options.reading.label_separator = text;
    options.reading.text_field = {text, "body"};
    for (const Options& back :
         {resolve_yaml(config_of(options)), from_stored_yaml(to_stored_yaml(options), "m.wk")}) {
      CHECK(back.reading.label_separator == text);
      CHECK(back.reading.text_field == options.reading.text_field);
      CHECK(differences(options, back).empty());
    }
  }
}

TEST_CASE("how a run is carried out is neither stored nor a difference") {
  const Options plain{.input = {"/a"}, .lr = 0.1 + 0.2};
  Options other = plain;
  other.output = "/m.wk";
  other.threads = 7;
  other.temp_dir = "/t";
  CHECK(to_stored_yaml(plain) == to_stored_yaml(other));
  CHECK(from_stored_yaml(to_stored_yaml(plain), "m.wk").lr == plain.lr);

  other.input = {"/moved/a"};
  other.window = kWholeRecord;
  const auto found = differences(plain, other);
  REQUIRE(found.size() == 1);
  CHECK(found[0].key + " " + found[0].first + " " + found[0].second == "window 5 all");
}

}  // namespace
}  // namespace wordkiln
