#pragma once

#include <chrono>
#include <list>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "wordkiln/kind/kind.h"

namespace wordkiln {

// Trains models against the clock. It encodes the input again only for options that change how.
class TrialRunner : private Progress {
 public:
  TrialRunner(InitialModel initial, const Context& context)
      : initial_(std::move(initial)), outer_(context), context_(context.local(*this)) {}

  // Since this object was made.
  double seconds() const;
  // The longest that reading the input has taken.
  double reading_seconds() const { return reading_seconds_; }
  // Reads the input for these options, unless it holds that encoding already.
  const Trainer& prepare(const Source& input, const Options& options);
  // Nothing if `seconds` reaches `deadline`, or the user stops it, first. `title` is its stage.
  std::optional<Model> train(const Source& input, const Options& options, const Validator& validate,
                             double deadline, std::string title);

 private:
  struct Encoding {
    Source input;
    std::string key;
    Trainer trainer;
  };

  void update(const Status& status) override;
  void warn(std::string_view message) override;
  bool stop_requested() const override;

  InitialModel initial_;
  const Context& outer_;
  Context context_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double deadline_ = std::numeric_limits<double>::infinity();
  double reading_seconds_ = 0;
  std::string title_ = "trial 1";
  std::list<Encoding> encodings_;  // the latest used first
  std::mutex warning_mutex_;
  std::set<std::string> warnings_;
};

}  // namespace wordkiln
