#include "wordkiln/base/threads.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <latch>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "wordkiln/base/cgroups.h"
#include "wordkiln/base/error.h"

namespace wordkiln {

size_t thread_count(size_t requested) {
  if (requested > 0) return requested;
  cpu_set_t allowed;
  const size_t cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                          ? CPU_COUNT(&allowed)
                          : std::max(1U, std::thread::hardware_concurrency());
  return std::min(cpus, Cgroups().cpu_limit().value_or(cpus));
}

void run_threads(size_t threads, const std::function<void(size_t)>& work) {
  std::mutex mutex;
  std::exception_ptr first_failure;
  const auto guarded = [&](size_t thread) {
    try {
      work(thread);
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!first_failure) first_failure = std::current_exception();
    }
  };
  // No thread works until all exist, so that work which waits for its siblings cannot hang.
  std::latch launched(1);
  std::error_code launch_failure;
  {
    std::vector<std::jthread> others;
    others.reserve(threads);
    try {
      for (size_t thread = 1; thread < threads; ++thread) {
        others.emplace_back([&, thread] {
          launched.wait();
          if (!launch_failure) guarded(thread);
        });
      }
    } catch (const std::system_error& error) {
      launch_failure = error.code();
    } catch (const std::bad_alloc&) {
      launch_failure = std::make_error_code(std::errc::not_enough_memory);
    }
    launched.count_down();
    if (!launch_failure) guarded(0);
  }
  if (launch_failure) {
    throw Error("cannot start {} threads ({}); lower $threads", threads, launch_failure.message());
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

void parallel_for(size_t count, size_t threads, const std::function<void(size_t, size_t)>& work) {
  std::atomic<size_t> next = 0;
  run_threads(std::min(threads, count), [&](size_t thread) {
    try {
      for (size_t index = next++; index < count; index = next++) work(index, thread);
    } catch (...) {
      next = count;
      throw;
    }
  });
}

}  // namespace wordkiln
