#pragma once

#include <functional>
#include <optional>

#include "wordkiln/base/context.h"

namespace wordkiln {

// Calls `work` with a context that any thread may report to. The caller's own `Progress` hears of
// it on the calling thread, which does nothing else meanwhile and so can always poll for a stop.
void supervise(const Context& caller, const std::function<void(const Context&)>& work);

// The same, for work that has a result.
template <class Work>
auto supervised(const Context& caller, const Work& work) {
  std::optional<decltype(work(caller))> result;
  supervise(caller, [&](const Context& context) { result.emplace(work(context)); });
  return std::move(result).value();
}

// Has the supervising thread call `action`, and waits. Without one, it is called here.
void call_supervisor(const Context& context, const std::function<void()>& action);

}  // namespace wordkiln
