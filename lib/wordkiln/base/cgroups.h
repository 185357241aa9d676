#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace wordkiln {

// The limits that a container or a batch scheduler sets on this process, through cgroups v1 or v2.
// Each is the tightest of the process's own group and the groups above it.
struct Cgroups {
  std::string membership = "/proc/self/cgroup";
  std::string mount = "/sys/fs/cgroup";

  // The quota of CPU time, rounded up to whole CPUs.
  std::optional<size_t> cpu_limit() const;
  std::optional<uint64_t> memory_limit() const;
};

}  // namespace wordkiln
