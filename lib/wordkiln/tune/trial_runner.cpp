#include "wordkiln/tune/trial_runner.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/options/option_list.h"
#include "wordkiln/registry/kinds.h"

namespace wordkiln {
namespace {

constexpr size_t kEncodingsKept = 3;

std::string encoding_key(const Options& options) {
  std::string key = kind_of(options).encoding_key(options);
  for (const Option& option : option_list()) {
    if (option.group != OptionGroup::vocabulary || option.key == "subsample") continue;
    for (const auto& value : option.field.get(options)) key += value + '\0';
  }

  return key;
}

}  // namespace

double TrialRunner::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

const Trainer& TrialRunner::prepare(const Source& input, const Options& options) {
  const std::string key = encoding_key(options);
  const auto held = std::find_if(
      encodings_.begin(), encodings_.end(),
      [&](const Encoding& encoding) { return encoding.input == input && encoding.key == key; });
  if (held != encodings_.end()) {
    encodings_.splice(encodings_.begin(), encodings_, held);
  } else {
    if (encodings_.size() == kEncodingsKept) encodings_.pop_back();
    const double start = seconds();
    encodings_.push_front(
        {input, key, kind_of(options).prepare(*input, initial_, options, context_)});
    reading_seconds_ = std::max(reading_seconds_, seconds() - start);
  }
  return encodings_.front().trainer;
}

std::optional<Model> TrialRunner::train(const Source& input, const Options& options,
                                        const Validator& validate, double deadline,
                                        std::string title) {
  deadline_ = deadline;
  title_ = std::move(title);
  if (stop_requested()) return std::nullopt;
  try {
    return prepare(input, options)(options, validate, context_);
  } catch (const Interrupted&) {
    return std::nullopt;
  }
}

void TrialRunner::update(const Status& status) {
  const std::string stage = fmt::format("{}: {}", title_, status.stage);
  outer_.update({stage, status.fraction, status.done, status.unit, status.loss});
}

void TrialRunner::warn(std::string_view message) {
  const std::lock_guard lock(warning_mutex_);
  if (warnings_.emplace(message).second) outer_.warn(message);
}

bool TrialRunner::stop_requested() const {
  return outer_.stop_requested() || seconds() >= deadline_;
}

}  // namespace wordkiln
