#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include "wordkiln/base/exception.h"

namespace wordkiln {

// How far a long stage of work has come.
struct Status {
  std::string_view stage;          // "reading", "epoch 2/5"
  std::optional<double> fraction;  // of the whole stage; unknown for a pipe
  uint64_t done = 0;               // units handled since this process began the stage
  std::string_view unit;           // "words", "records"
  std::optional<double> loss;
};

// The library's only way to talk to a user. This base class stays silent. The public functions call
// it on their caller's thread alone, and an exception from it cancels the work and comes out of
// them.
class WORDKILN_EXPORT Progress {
 public:
  virtual ~Progress() = default;

  virtual void update(const Status& /*status*/) {}
  // A line worth keeping: what was read, what was chosen, how an epoch went.
  virtual void note(std::string_view /*message*/) {}
  virtual void warn(std::string_view /*message*/) {}
  // Says that there is now work to lose. Until then, a request to stop may end the process at once.
  virtual void protect_work() {}
  // Polled many times a second. Once it is true, the work saves what it can and ends.
  virtual bool stop_requested() const { return false; }

  // How notes and warnings are to write an option.
  virtual std::string spell_key(std::string_view key) const { return key_in_backticks(key); }
};

}  // namespace wordkiln
