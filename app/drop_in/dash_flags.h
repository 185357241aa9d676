#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include "wordkiln/options.h"

// What the command lines of fastText and word2vec have in common.
namespace wordkiln::app {

struct DashFlag {
  std::string_view name;         // "-dim"
  std::string_view placeholder;  // empty if it takes no value
  std::string_view fallback;     // the other program's default
  std::string_view help;
  std::string_view key;  // of our option, where that takes the same value
};

// A command line of `-name value` pairs. Of two with one name, the later counts.
class DashFlags {
 public:
  // Throws UsageError for an unknown flag or a missing value.
  DashFlags(std::span<const DashFlag> known, std::span<const std::string> words);

  bool given(std::string_view name) const { return given_.contains(name); }
  // Replaces a flag's default.
  void set_fallback(std::string_view name, std::string_view value) { fallbacks_[name] = value; }
  // Replaces its value.
  void set(std::string_view name, std::string value) { given_[name] = std::move(value); }

  // These throw a UsageError that names the flag.
  std::string text(std::string_view name) const;
  std::string required(std::string_view name) const;
  uint64_t count(std::string_view name, uint64_t min, uint64_t max = INT32_MAX) const;
  // Sets each option that a flag stands for.
  void apply(Options& options) const;

  std::span<const DashFlag> known() const { return known_; }

 private:
  std::span<const DashFlag> known_;
  std::map<std::string_view, std::string> given_;
  std::map<std::string_view, std::string_view> fallbacks_;
};

// A line for each flag.
std::string describe_flags(std::span<const DashFlag> flags);
// Writes a key as the flag that stands for it. `others` are flags that do so only roughly. Any
// other key is marked as kUnavailable.
KeySpelling spelling_by(std::span<const DashFlag> flags,
                        std::map<std::string_view, std::string_view> others);

// The token that both programs read at the end of a line.
inline constexpr std::string_view kEndOfLine = "</s>";

// Appends a word or a label: its bytes, as both programs print them, but escaped for a terminal.
void append_name(std::string& out, std::string_view name);

bool asks_for_help(std::span<const std::string> words);

// Both programs take lines of bytes, and split them only at ASCII spaces.
InputOptions raw_text();
// Both start 12 threads by default, and more threads than CPUs only cost time.
size_t useful_threads(size_t requested);

// Passes on as much as -verbose or -debug asks for: at 0 only warnings, at 1 no progress bar.
class Verbosity final : public Progress {
 public:
  Verbosity(const Context& outer, uint64_t level) : progress_(outer.listener()), level_(level) {}

  // A context that reports here.
  Context context(size_t threads) { return {.progress = this, .threads = threads}; }

  void update(const Status& status) override {
    if (level_ > 1) progress_.update(status);
  }
  void note(std::string_view message) override {
    if (level_ > 0) progress_.note(message);
  }
  void warn(std::string_view message) override { progress_.warn(message); }
  void protect_work() override { progress_.protect_work(); }
  bool stop_requested() const override { return progress_.stop_requested(); }
  std::string spell_key(std::string_view key) const override { return progress_.spell_key(key); }

 private:
  Progress& progress_;
  uint64_t level_;
};

}  // namespace wordkiln::app
