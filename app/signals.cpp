#include "app/signals.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

#include "app/launcher.h"

namespace wordkiln::app {
namespace {

std::atomic<bool> deferring = false;
std::atomic<int> noted_status = 0;

// `timeout` signals the process and then its whole group. That is one request, not two.
std::atomic<int64_t> first_microsecond = 0;
constexpr int64_t kEchoMicroseconds = 20'000;
// A scheduler signals every process of a job, and mpirun then passes its own signal on as well.
std::atomic<bool> expects_echoes = false;

void on_stop_signal(int signal) {
  const int status = 128 + signal;
  if (!deferring) _exit(status);
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const int64_t microsecond = now.tv_sec * 1'000'000 + now.tv_nsec / 1000;
  int64_t first = 0;
  if (first_microsecond.compare_exchange_strong(first, microsecond)) {
    noted_status = status;
  } else if (microsecond - first > kEchoMicroseconds && (signal == SIGINT || !expects_echoes)) {
    _exit(status);
  }
}

}  // namespace

void handle_signals() {
  expects_echoes = is_launched();
  std::signal(SIGUSR1, on_stop_signal);
  std::signal(SIGINT, on_stop_signal);
  std::signal(SIGTERM, on_stop_signal);
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);  // so that the write fails, and is reported like a full disk
}

void defer_first_signal() { deferring = true; }

int deferred_exit_status() { return noted_status; }

}  // namespace wordkiln::app
