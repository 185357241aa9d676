#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include "wordkiln/output.h"

namespace wordkiln::app {

// Standard error: a progress bar on a terminal, a plain line now and then in a log.
class Terminal final : public Progress {
 public:
  Terminal();
  ~Terminal() override { erase_bar(); }

  // Drops progress and notes. Warnings and errors still show.
  void set_quiet() { quiet_ = true; }
  // Drops warnings too, for a rank that would only repeat those of rank 0.
  void set_silent() { quiet_ = silent_ = true; }

  void set_spelling(KeySpelling spelling) { spelling_ = std::move(spelling); }

  void update(const Status& status) override;
  void note(std::string_view message) override;
  void warn(std::string_view message) override;
  void error(std::string_view message);
  void protect_work() override;
  bool stop_requested() const override;
  std::string spell_key(std::string_view key) const override { return spelling_(key); }

 private:
  using Clock = std::chrono::steady_clock;

  std::string describe(const Status& status, Clock::time_point now) const;
  void write_line(std::string_view label, std::string_view colour, std::string_view message);
  void erase_bar();

  const bool interactive_;
  const bool coloured_;
  KeySpelling spelling_ = key_as_flag;
  bool quiet_ = false;
  bool silent_ = false;

  std::mutex mutex_;
  bool bar_shown_ = false;
  Clock::time_point last_shown_ = Clock::now();
  std::string stage_;
  uint64_t last_done_ = 0;
  double last_fraction_ = 0;
  // The update from which the rate and the time left are measured.
  Clock::time_point start_time_;
  uint64_t start_done_ = 0;
  double start_fraction_ = 0;
};

}  // namespace wordkiln::app
