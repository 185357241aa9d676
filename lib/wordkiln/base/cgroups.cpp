#include "wordkiln/base/cgroups.h"

#include <fstream>
#include <vector>

#include "wordkiln/base/memory.h"

namespace wordkiln {
namespace {

// The folders of the process's groups for `controller`, and of their ancestors. Some may not exist:
// a container is often told its path on the host, and has its own group mounted as the root.
std::vector<std::string> folders_of(const Cgroups& cgroups, const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream file(cgroups.membership);
  for (std::string id, controllers, path; std::getline(file, id, ':') &&
                                          std::getline(file, controllers, ':') &&
                                          std::getline(file, path);) {
    const bool is_v1 = (',' + controllers + ',').find(',' + controller + ',') != std::string::npos;
    if (!is_v1 && !controllers.empty()) continue;
    const std::string root = is_v1 ? cgroups.mount + '/' + controller : cgroups.mount;
    if (!path.ends_with('/')) path += '/';
    for (size_t end = 0; (end = path.find('/', end)) != std::string::npos;) {
      folders.push_back(root + path.substr(0, ++end));
    }
  }
  return folders;
}

// No limit is spelled `max` or -1.
template <class Number>
void lower(std::optional<Number>& limit, int64_t value) {
  if (value > 0 && (!limit || static_cast<Number>(value) < *limit)) limit = value;
}

}  // namespace

std::optional<size_t> Cgroups::cpu_limit() const {
  std::optional<size_t> limit;
  for (const std::string& folder : folders_of(*this, "cpu")) {
    int64_t quota = 0;
    int64_t period = 0;
    if (!(std::ifstream(folder + "cpu.max") >> quota >> period)) {
      std::ifstream(folder + "cpu.cfs_quota_us") >> quota;
      if (quota > 0) std::ifstream(folder + "cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) lower(limit, divide_up(quota, period));
  }
  return limit;
}

std::optional<uint64_t> Cgroups::memory_limit() const {
  std::optional<uint64_t> limit;
  for (const std::string& folder : folders_of(*this, "memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      if (int64_t bytes = 0; std::ifstream(folder + name) >> bytes) lower(limit, bytes);
    }
  }
  return limit;
}

}  // namespace wordkiln
