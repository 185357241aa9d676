#include "wordkiln/base/context.h"

#include "wordkiln/base/error.h"

namespace wordkiln {

Progress& Context::listener() const {
  static Progress silent;
  return progress != nullptr ? *progress : silent;
}

void Context::check_stop() const {
  if (stop_requested()) throw Interrupted("stopped");
}

}  // namespace wordkiln
