#pragma once

#include <cstddef>
#include <functional>

namespace wordkiln {

// `requested`, or for 0 the number of CPUs that this process may run on and has the quota for.
size_t thread_count(size_t requested);

// Calls work(thread) on `threads` threads, the caller being thread 0, and waits for them all.
// Rethrows the first exception.
void run_threads(size_t threads, const std::function<void(size_t thread)>& work);

// Calls work(index, thread) for each index below `count`, handing them out in ascending order.
// After an exception no further index starts.
void parallel_for(size_t count, size_t threads,
                  const std::function<void(size_t index, size_t thread)>& work);

}  // namespace wordkiln
