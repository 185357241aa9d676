#include "app/drop_in/dash_flags.h"

#include <algorithm>
#include <vector>
#include "app/advice.h"
#include "app/errors.h"
#include "app/output.h"

namespace wordkiln::app {

DashFlags::DashFlags(std::span<const DashFlag> known, std::span<const std::string> words)
    : known_(known) {
  std::vector<std::string_view> names;
  for (const DashFlag& flag : known) {
    names.push_back(flag.name);
    fallbacks_[flag.name] = flag.fallback;
  }
  for (size_t at = 0; at < words.size(); ++at) {
    const size_t index = std::find(names.begin(), names.end(), words[at]) - names.begin();
    if (index == names.size()) {
      throw UsageError("unknown flag {}{}; -h lists the flags", quote(words[at]),
                       did_you_mean(words[at], names));
    }
    const DashFlag& flag = known[index];
    if (!flag.placeholder.empty() && ++at == words.size()) {
      throw UsageError("{} needs a value", flag.name);
    }
    given_[flag.name] = words[at];
  }
}

std::string DashFlags::text(std::string_view name) const {
  return given(name) ? given_.at(name) : std::string(fallbacks_.at(name));
}

std::string DashFlags::required(std::string_view name) const {
  if (text(name).empty()) throw UsageError("{} is required; -h lists the flags", name);
  return text(name);
}

uint64_t DashFlags::count(std::string_view name, uint64_t min, uint64_t max) const {
  return parsing(name, [&] { return parse_count(text(name), min, max); });
}

void DashFlags::apply(Options& options) const {
  for (const DashFlag& flag : known_) {
    if (flag.key.empty() || text(flag.name).empty()) continue;
    apply_setting({std::string(flag.key), {text(flag.name)}, std::string(flag.name)}, options);
  }
}

std::string describe_flags(std::span<const DashFlag> flags) {
  std::string lines;
  for (const DashFlag& flag : flags) {
    lines +=
        fmt::format("  {:<28}{}{}\n", fmt::format("{} {}", flag.name, flag.placeholder), flag.help,
                    flag.fallback.empty() ? "" : fmt::format(" [{}]", flag.fallback));
  }
  return lines;
}

KeySpelling spelling_by(std::span<const DashFlag> flags,
                        std::map<std::string_view, std::string_view> others) {
  others.emplace("temp_dir", "TMPDIR");
  for (const DashFlag& flag : flags) others.emplace(flag.key, flag.name);
  return [names = std::move(others)](std::string_view key) {
    return names.contains(key) ? std::string(names.at(key)) : kUnavailable + std::string(key);
  };
}

void append_name(std::string& out, std::string_view name) {
  static const bool kEscapes = output_is_terminal();
  if (kEscapes) return append_printable(out, name);
  out += name;
}

bool asks_for_help(std::span<const std::string> words) {
  return std::any_of(words.begin(), words.end(),
                     [](const std::string& word) { return word == "-h" || word == "--help"; });
}

InputOptions raw_text() { return {.input_format = InputFormat::text, .encoding = "bytes"}; }

size_t useful_threads(size_t requested) {
  return std::min(Context{.threads = requested}.thread_count(), Context().thread_count());
}

}  // namespace wordkiln::app
