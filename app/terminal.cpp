#include "app/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "app/advice.h"
#include "app/errors.h"
#include "app/signals.h"

namespace wordkiln::app {
namespace {

using namespace std::chrono_literals;

constexpr auto kBarInterval = 100ms;
constexpr auto kLogInterval = 10s;
constexpr size_t kBarWidth = 20;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void write_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string abbreviated(double amount) {
  if (amount >= 1e9) return fmt::format("{:.1f}G", amount / 1e9);
  if (amount >= 1e6) return fmt::format("{:.1f}M", amount / 1e6);
  if (amount >= 1e3) return fmt::format("{:.1f}k", amount / 1e3);
  return fmt::format("{:.0f}", amount);
}

std::string clock_time(double seconds) {
  const auto whole = static_cast<uint64_t>(std::llround(std::min(seconds, 1e9)));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Terminal::Terminal()
    : interactive_(isatty(STDERR_FILENO) == 1 && environment("TERM") != "dumb"),
      coloured_(interactive_ && environment("NO_COLOR").empty()) {}

void Terminal::update(const Status& status) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (quiet_ || !lock) return;
  const auto now = Clock::now();
  // Counts that go on rising from one stage to the next, as over epochs, keep their origin. A stage
  // may be well under way by its first update.
  const double fraction = status.fraction.value_or(1);
  const bool goes_on = !stage_.empty() && status.done > last_done_ && fraction >= last_fraction_;
  const bool starts_anew = status.stage != stage_ && !goes_on;
  stage_ = status.stage;
  last_done_ = status.done;
  last_fraction_ = fraction;
  if (starts_anew) {
    start_time_ = now;
    start_done_ = status.done;
    start_fraction_ = status.fraction.value_or(0);
    return;
  }
  if (now - last_shown_ < (interactive_ ? kBarInterval : kLogInterval)) return;
  last_shown_ = now;
  const std::string line = describe(status, now);
  if (!interactive_) return write_error(line + "\n");
  // Spaces clear the rest of the line; the cursor returns so that any other output overwrites it.
  write_error(fmt::format("\r{0:<{1}.{1}}\r", line, terminal_width() - 1));
  bar_shown_ = true;
}

std::string Terminal::describe(const Status& status, Clock::time_point now) const {
  const double seconds = std::chrono::duration<double>(now - start_time_).count();
  const double fraction = std::clamp(status.fraction.value_or(0), 0.0, 1.0);
  std::string line =
      status.fraction
          ? fmt::format(" {:3.0f}%", 100 * fraction)
          : fmt::format("  {} {}", abbreviated(static_cast<double>(status.done)), status.unit);
  if (status.done > start_done_) {
    const auto done = static_cast<double>(status.done - start_done_);
    line += fmt::format("  {} {}/s", abbreviated(done / seconds), status.unit);
  }
  if (status.loss) line += fmt::format("  loss {:.4f}", *status.loss);
  if (fraction > start_fraction_) {
    const double left = seconds * (1 - fraction) / (fraction - start_fraction_);
    line += fmt::format("  {} left", clock_time(left));
  }
  const size_t taken = status.stage.size() + line.size() + sizeof(" []");
  if (status.fraction && interactive_ && taken < terminal_width()) {
    const size_t width = std::min(kBarWidth, terminal_width() - taken);
    const auto filled = static_cast<size_t>(fraction * static_cast<double>(width));
    line.insert(0, fmt::format(" [{:<{}}]", std::string(filled, '='), width));
  }
  return line.insert(0, status.stage);
}

void Terminal::note(std::string_view message) {
  if (!quiet_) write_line("", "", message);
}

void Terminal::warn(std::string_view message) {
  if (!silent_) write_line("warning: ", "\033[1;33m", message);
}

void Terminal::error(std::string_view message) { write_line("error: ", "\033[1;31m", message); }

void Terminal::protect_work() { defer_first_signal(); }

bool Terminal::stop_requested() const { return deferred_exit_status() != 0; }

void Terminal::write_line(std::string_view label, std::string_view colour,
                          std::string_view message) {
  std::string line;
  if (!label.empty()) {
    line = coloured_ ? fmt::format("wordkiln: {}{}\033[0m", colour, label)
                     : fmt::format("wordkiln: {}", label);
  }
  line += printable(without_unavailable_advice(spell_keys(message, spelling_))) + "\n";
  const std::lock_guard lock(mutex_);
  erase_bar();
  write_error(line);
  if (!interactive_) last_shown_ = Clock::now();
}

void Terminal::erase_bar() {
  if (bar_shown_) write_error(std::string(terminal_width() - 1, ' ') + "\r");
  bar_shown_ = false;
}

}  // namespace wordkiln::app
