#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace wordkiln {

// How far a long stage of work has come.
struct Status {
  std::string_view stage;          // "reading", "epoch 2/5"
  std::optional<double> fraction;  // of the whole stage; unknown for a pipe
  uint64_t done = 0;               // units handled since this process began the stage
  std::string_view unit;           // "words", "records"
  std::optional<double> loss;
};

// The library's only way to talk to a user. This base class stays silent. Any thread may call it,
// as often as once a chunk.
class Progress {
 public:
  virtual ~Progress() = default;

  virtual void update(const Status& /*status*/) {}
  // A line worth keeping: what was read, what was chosen, how an epoch went.
  virtual void note(std::string_view /*message*/) {}
  virtual void warn(std::string_view /*message*/) {}
  // Says that there is now work to lose. Until then, a request to stop may end the process at once.
  virtual void protect_work() {}
  // Long work polls this, saves what it can and throws `Interrupted`.
  virtual bool stop_requested() const { return false; }
};

}  // namespace wordkiln
