#include "wordkiln/base/cgroups.h"

#include <doctest/doctest.h>

#include "tests/support/temp_dir.h"

namespace wordkiln {

TEST_CASE("the tightest limit of a cgroup and its ancestors holds") {
  const TempDir dir;
  const Cgroups cgroups{dir.write("membership", "0::/job/step/task\n"), dir.path()};
  CHECK(!cgroups.cpu_limit());
  dir.write("job/step/task/cpu.max", "max 100000\n");
  dir.write("job/step/task/memory.max", "max\n");
  CHECK(!cgroups.cpu_limit());
  CHECK(!cgroups.memory_limit());

  dir.write("job/step/cpu.max", "800000 100000\n");
  dir.write("job/cpu.max", "125000 50000\n");
  dir.write("other/cpu.max", "1000 100000\n");
  dir.write("job/step/memory.max", "5000000000\n");
  dir.write("memory.max", "9000000000\n");
  CHECK(cgroups.cpu_limit() == 3);
  CHECK(cgroups.memory_limit() == 5'000'000'000);
}

TEST_CASE("a container's own cgroups v1 are found at the root of their mounts") {
  const TempDir dir;
  const Cgroups cgroups{
      dir.write("membership", "5:cpuset:/x\n4:memory:/docker/1\n3:cpu,cpuacct:/docker/1\n"),
      dir.path()};
  dir.write("cpu/cpu.cfs_period_us", "100000\n");
  dir.write("cpu/cpu.cfs_quota_us", "-1\n");
  CHECK(!cgroups.cpu_limit());
  dir.write("cpu/cpu.cfs_quota_us", "50000\n");
  dir.write("memory/memory.limit_in_bytes", "1048576\n");
  CHECK(cgroups.cpu_limit() == 1);
  CHECK(cgroups.memory_limit() == 1 << 20);
}

}  // namespace wordkiln
