#include "app/drop_in/dash_flags.h"

#include <algorithm>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/io/line_reader.h"
#include "wordkiln/options/config.h"
#include "wordkiln/options/values.h"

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
  try {
    return parse_count(text(name), min, max);
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", name, error.marked());
  }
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

bool asks_for_help(std::span<const std::string> words) {
  return std::any_of(words.begin(), words.end(),
                     [](const std::string& word) { return word == "-h" || word == "--help"; });
}

InputOptions raw_text() {
  return {.input_format = InputFormat::text, .encoding = std::string(kRawEncoding)};
}

size_t useful_threads(size_t requested) {
  return std::min(thread_count(requested), thread_count(0));
}

}  // namespace wordkiln::app
