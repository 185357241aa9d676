// The part of config.h that reads and writes YAML.

#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <sstream>

#include "wordkiln/base/error.h"
#include "wordkiln/options/config.h"
#include "wordkiln/options/config_file.h"
#include "wordkiln/options/option_list.h"
#include "wordkiln/options/values.h"

namespace wordkiln {
namespace {

using Texts = OptionField::Texts;

constexpr size_t kMaxConfigBytes = 1 << 20;
constexpr size_t kMaxAliasBytes = 1 << 20;
constexpr const char* kCorpusHint = "if this is the data to train on, give it with -i";

// A config is one flat mapping, so it is read from the parser's events: no tree is built, and
// nesting is refused where it starts.
class ConfigEvents final : public YAML::EventHandler {
 public:
  struct Entry {
    std::string key;
    int line;
    Texts values;
  };

  explicit ConfigEvents(const std::string& file) : file_(printable(file)) {}

  const std::vector<Entry>& entries() const { return entries_; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    constexpr int kMostDocuments = 8;  // empty ones; a stray comma makes them without end
    if (++documents_ > kMostDocuments) refuse(mark, "expected `key: value`");
  }
  void OnDocumentEnd() override {}

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {
    if (next_ != Next::mapping) refuse_nesting(mark);
    if (!entries_.empty()) refuse(mark, "a second YAML document starts here; keep to one");
    next_ = Next::key;
  }
  void OnMapEnd() override { next_ = Next::mapping; }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    if (next_ != Next::value) refuse_nesting(mark);
    list_anchor_ = anchor;
    next_ = Next::item;
  }
  void OnSequenceEnd() override {
    if (list_anchor_ != YAML::NullAnchor) anchored_[list_anchor_] = entries_.back().values;
    next_ = Next::key;
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = {text};
    if (next_ != Next::key) return add_values(mark, {text});
    entries_.push_back({text, mark.line + 1, {}});
    next_ = Next::value;
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Texts& values = anchored_[anchor];
    for (const auto& value : values) alias_bytes_ += value.size() + 1;
    if (alias_bytes_ > kMaxAliasBytes) {
      refuse(mark, "aliases expand past the limit of 1 MB; write the values out");
    }
    add_values(mark, values);
  }

  void OnNull(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
    if (next_ == Next::mapping) return;
    if (next_ == Next::key) refuse(mark, "expected `key: value`");
    throw UsageError("{}:{}: {} has no value; give one, or remove the line", file_,
                     entries_.back().line, quote(entries_.back().key));
  }

 private:
  enum class Next { mapping, key, value, item };

  void add_values(const YAML::Mark& mark, const Texts& values) {
    if (next_ == Next::mapping || next_ == Next::key) refuse_nesting(mark);
    Texts& all = entries_.back().values;
    all.insert(all.end(), values.begin(), values.end());
    if (next_ == Next::value) next_ = Next::key;
  }

  [[noreturn]] void refuse_nesting(const YAML::Mark& mark) const {
    if (next_ == Next::mapping) {
      refuse(mark, fmt::format("expected lines of `key: value`; {}", kCorpusHint));
    }
    refuse(mark,
           "nested past the limit of one level: a config is flat, and each key has a value or a "
           "list of values");
  }

  [[noreturn]] void refuse(const YAML::Mark& mark, std::string_view problem) const {
    throw UsageError("{}:{}: {}", file_, mark.line + 1, problem);
  }

  std::string file_;
  std::vector<Entry> entries_;
  Next next_ = Next::mapping;
  int documents_ = 0;
  std::map<YAML::anchor_t, Texts> anchored_;
  YAML::anchor_t list_anchor_ = YAML::NullAnchor;
  size_t alias_bytes_ = 0;
};

std::vector<ConfigEvents::Entry> parse_entries(const std::string& yaml, const std::string& file) {
  ConfigEvents events(file);
  try {
    std::istringstream stream(yaml);
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
    }
  } catch (const YAML::Exception& error) {
    throw UsageError(
        "{}:{}: not valid YAML ({}); write `key: value`, with quotes round a value such as '-' or "
        "','",
        printable(file), error.mark.line + 1, printable(error.msg));
  }
  return events.entries();
}

bool is_path(const OptionField& field, std::string_view value) {
  return field.names_file && !value.empty() && value != "-" &&
         std::none_of(field.choices.begin(), field.choices.end(),
                      [&](std::string_view choice) { return same_name(choice, value); });
}

void emit_value(YAML::Emitter& out, const std::string& value) {
  if (printable(value) != value) out << YAML::DoubleQuoted;
  out << value;
}

}  // namespace

std::string read_config_text(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text(kMaxConfigBytes + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) {
    throw UsageError("{}: cannot read the config: {}", printable(path), system_message());
  }
  if (text.size() > kMaxConfigBytes) {
    throw UsageError("{}: over a config's limit of 1 MB; {}", printable(path), kCorpusHint);
  }
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  return text;
}

std::string path_from_config(const std::string& value, const std::string& config) {
  const char* home = std::getenv("HOME");
  if (home != nullptr && value.starts_with("~/")) return home + value.substr(1);
  if (!std::filesystem::is_regular_file(config)) return value;  // a pipe has no folder
  return std::filesystem::path(config).parent_path() / value;
}

Settings parse_config(const std::string& yaml, const std::string& file) {
  Settings settings;
  std::map<std::string_view, int> lines;
  for (auto& [key, line, values] : parse_entries(yaml, file)) {
    const std::string place = fmt::format("{}:{}", printable(file), line);
    try {
      const std::string_view name = find_option(key).key;
      if (const auto [first, is_new] = lines.emplace(name, line); !is_new) {
        throw UsageError("{} is given twice, first on line {}; keep one", name, first->second);
      }
      settings.push_back(
          {std::string(name), std::move(values), fmt::format("{}: {}", place, name), true});
    } catch (const UsageError& error) {
      throw UsageError("{}: {}", place, error.marked());
    }
  }
  return settings;
}

Settings read_config(const std::string& path) {
  Settings settings = parse_config(read_config_text(path), path);
  for (Setting& setting : settings) {
    const OptionField& field = find_option(setting.key).field;
    for (std::string& value : setting.values) {
      if (is_path(field, value)) value = path_from_config(value, path);
    }
  }
  return settings;
}

Texts portable_values(const Option& option, const Options& options) {
  Texts values = option.field.get(options);
  for (std::string& value : values) {
    if (is_path(option.field, value)) value = std::filesystem::absolute(value);
  }
  return values;
}

std::string to_yaml(const Options& options, const std::function<bool(const Option&)>& wanted) {
  YAML::Emitter out;
  out << YAML::BeginMap;
  for (const Option& option : option_list()) {
    const Texts values = portable_values(option, options);
    if (values.empty() || !wanted(option)) continue;
    out << std::string(option.key);
    if (values.size() > 1) out << YAML::BeginSeq;
    for (const auto& value : values) emit_value(out, value);
    if (values.size() > 1) out << YAML::EndSeq;
  }
  out << YAML::EndMap;
  return std::string(out.c_str()) + "\n";
}

std::string to_stored_yaml(const Options& options) {
  return to_yaml(options, [](const Option& option) {
    return option.group != OptionGroup::run && option.key != "output";
  });
}

Options from_stored_yaml(std::string_view yaml, const std::string& file) {
  try {
    Options options;
    for (const Setting& setting : parse_config(std::string(yaml), "options")) {
      apply_setting(setting, options);
    }
    return options;
  } catch (const UsageError& error) {
    throw Error("{}: its options cannot be read, perhaps because a newer version wrote it: {}",
                printable(file), error.marked());
  }
}

}  // namespace wordkiln
