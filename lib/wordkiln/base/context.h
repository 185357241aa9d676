#pragma once

#include <string>
#include <string_view>

#include <stop_token>
#include "wordkiln/base/cluster.h"
#include "wordkiln/base/progress.h"

namespace wordkiln {

// Where and how a piece of work runs. The library keeps no such state of its own, so any number of
// calls may run at once, each with its context. Copies are cheap.
struct WORDKILN_EXPORT Context {
  Progress* progress = nullptr;
  std::stop_token cancel;  // ends the work within a second, with an error of kind `interrupted`
  size_t threads = 0;      // 0: one for each CPU that this process may use
  std::string temp_dir;    // empty: $TMPDIR, or else /var/tmp
  Cluster cluster;

  size_t thread_count() const { return cluster.thread_count(threads); }

  // `progress`, or a silent one.
  Progress& listener() const;
  void update(const Status& status) const { listener().update(status); }
  void note(std::string_view text) const { listener().note(text); }
  void warn(std::string_view text) const { listener().warn(text); }

  bool stop_requested() const { return cancel.stop_requested() || listener().stop_requested(); }
  // Throws if a stop was requested.
  void check_stop() const;

  // For a part of the work that this process does alone, and that reports to `own`.
  Context local(Progress& own) const { return {&own, cancel, thread_count(), temp_dir}; }
};

}  // namespace wordkiln
