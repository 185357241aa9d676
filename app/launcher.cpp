#include "app/launcher.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <set>
#include <thread>

#include "app/errors.h"

namespace wordkiln::app {
namespace {

namespace fs = std::filesystem;

constexpr double kCheckpointSeconds = 600;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

struct Task {
  std::string_view rank_variable;
  std::string rank;
  bool has_siblings;
  bool may_have_siblings = has_siblings;
};

std::optional<Task> find_task() {
  // The innermost launcher comes first.
  constexpr std::pair<const char*, const char*> kLaunchers[] = {
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
      {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
  for (const auto& [rank, size] : kLaunchers) {
    if (!variable(size).empty()) return Task{rank, variable(rank), variable(size) != "1"};
  }
  // Rank 0 of an unknown number may be alone, as a Slurm batch script is.
  for (const char* rank : {"PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE"}) {
    if (!variable(rank).empty()) return Task{rank, variable(rank), variable(rank) != "0", true};
  }
  if (const std::string rank = variable("SLURM_PROCID"); !rank.empty()) {
    const std::string allocated = variable("SLURM_NTASKS");
    return Task{"SLURM_PROCID", rank, rank != "0", !allocated.empty() && allocated != "1"};
  }
  return std::nullopt;
}

// What the tasks of one launch have in common. Some launchers give nothing.
std::string launch_id() {
  std::string id;
  for (const char* name : {"SLURM_JOB_ID", "SLURM_STEP_ID", "PMIX_NAMESPACE", "PMI_JOBID",
                           "PALS_APID", "ALPS_APP_ID", "PBS_JOBID", "LSB_JOBID"}) {
    if (!variable(name).empty()) id += variable(name) + '.';
  }
  return id;
}

bool is_ordinary_path(const std::string& path) {
  std::error_code missing;
  return path != "-" && !path.starts_with("/dev/") && !path.starts_with("/proc/") &&
         !fs::is_other(path, missing);
}

// Writes "RANK TIME LAUNCH" into the file, unless another task of this launch has. Returns the rank
// that holds it. The file stays, since a task may start after another has finished.
std::string take_claim(const fs::path& path, const std::string& rank) {
  constexpr int64_t kSecondsOfOneLaunch = 3600;  // where launches cannot be told apart
  const std::unique_ptr<FILE, int (*)(FILE*)> lock(std::fopen(path.c_str(), "ae"), std::fclose);
  if (!lock) return rank;
  flock(fileno(lock.get()), LOCK_EX);
  std::string holder;
  int64_t time = 0;
  std::string launch;
  std::ifstream(path) >> holder >> time >> launch;
  const int64_t now = std::time(nullptr);
  const bool is_current =
      launch == launch_id() && (!launch.empty() || time > now - kSecondsOfOneLaunch);
  if (is_current && !holder.empty() && holder != rank) return holder;
  std::ofstream(path) << rank << ' ' << now << ' ' << launch_id() << '\n';
  return rank;
}

bool is_bound_to_one_core() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return false;
  std::set<std::string> cores;
  for (size_t cpu = 0; cpu < CPU_SETSIZE && cores.size() < 2; ++cpu) {
    if (CPU_ISSET(cpu, &allowed) == 0) continue;
    std::string siblings = std::to_string(cpu);
    std::ifstream(
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >>
        siblings;
    cores.insert(siblings);
  }
  return cores.size() == 1 &&
         static_cast<unsigned>(CPU_COUNT(&allowed)) < std::thread::hardware_concurrency();
}

}  // namespace

bool is_launched() { return find_task().has_value(); }

void warn_of_other_tasks(const Context& context) {
  const std::optional<Task> task = find_task();
  if (!task || !task->has_siblings || context.cluster.size() > 1) return;
  context.warn(fmt::format(
      "a launcher started several tasks ({} is {}), but MPI has not joined them, so each works "
      "alone; to share one job, start `wordkiln train` or `filter` with the mpirun that it was "
      "built for or with `srun --mpi=pmix`",
      task->rank_variable, task->rank));
}

void claim_output(const std::string& output, const Context& context) {
  warn_of_other_tasks(context);
  const std::optional<Task> task = find_task();
  if (!task || !task->may_have_siblings || context.cluster.size() > 1) return;
  if (!is_ordinary_path(output)) return;
  fs::path claim = output;
  claim.replace_filename(fmt::format(".{}.task", claim.filename().native()));
  const std::string holder = take_claim(claim, task->rank);
  if (holder == task->rank) return;
  throw Error(
      "{}: the launcher's task {} writes this too; give each task its own output, or if that was "
      "an earlier job, remove {}",
      printable(output), printable(holder), printable(claim.native()));
}

void warn_of_binding(size_t threads, const Context& context) {
  const std::optional<Task> task = find_task();
  if (!context.cluster.any(task && threads != 1 && is_bound_to_one_core())) return;
  context.warn(fmt::format(
      "the launcher has bound a rank to one core, and it can use no other; start one rank for each "
      "machine with {}",
      task && task->rank_variable == "SLURM_PROCID" ? "all its CPUs in --cpus-per-task"
                                                    : "mpirun --bind-to none"));
}

Options with_launcher_checkpoints(Options options) {
  const fs::path folder = fs::path(options.output).parent_path() / ".";
  if (!is_launched() || options.checkpoint_every != Interval() ||
      !is_ordinary_path(options.output) || access(folder.c_str(), W_OK) != 0) {
    return options;
  }
  options.checkpoint_every =
      options.deterministic ? Interval{.epochs = 1} : Interval{.seconds = kCheckpointSeconds};
  return options;
}

}  // namespace wordkiln::app
