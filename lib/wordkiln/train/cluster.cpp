#include "wordkiln/train/cluster.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "wordkiln/base/error.h"
#include "wordkiln/base/threads.h"

namespace wordkiln {
namespace {

// Ranks wait for each other only at a meeting, where they swap numbers, or just after one with
// nothing in between that can throw. So a rank that fails anywhere else can go to the next meeting
// and tell this number, and none is left waiting.
constexpr int64_t kFailed = -1;

// Unwinds a rank that has heard of another's failure. No handler of errors catches it on the way.
struct OtherRankFailed {};

// The first byte of a failure's message, which lets rank 0 throw the same kind.
constexpr char kUsage = 'U';
constexpr char kInterrupted = 'I';
constexpr char kOther = 'E';

bool launched_with_others() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name)) return std::string_view(size) != "1";
  }
  return std::getenv("PMIX_RANK") != nullptr;
}

std::unique_ptr<Transport> open_transport() {
  // Open MPI's own plugins look its symbols up globally.
  void* module = dlopen("libwordkiln_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  void* entry = module != nullptr ? dlsym(module, "wordkiln_open_transport") : nullptr;
  if (entry == nullptr) {
    throw Error("this wordkiln cannot use MPI ({}); install libopenmpi-dev and build it again",
                dlerror());
  }
  return std::unique_ptr<Transport>(reinterpret_cast<decltype(&wordkiln_open_transport)>(entry)());
}

std::string describe_current_exception() {
  try {
    throw;
  } catch (const UsageError& error) {
    return kUsage + std::string(error.marked());
  } catch (const Interrupted& error) {
    return kInterrupted + std::string(error.marked());
  } catch (const Error& error) {
    return kOther + error.marked();
  } catch (const std::bad_alloc&) {
    return kOther + std::string("out of memory; use a smaller model or fewer ranks on a machine");
  } catch (const std::exception& error) {
    return kOther + std::string(error.what());
  }
}

[[noreturn]] void throw_described(std::string_view failure) {
  if (failure.front() == kUsage) throw UsageError("{}", failure.substr(1));
  if (failure.front() == kInterrupted) throw Interrupted("{}", failure.substr(1));
  throw Error("{}", failure.substr(1));
}

void make_room(std::span<const int64_t> sizes, std::vector<std::string>& messages) {
  messages.resize(sizes.size());
  for (size_t rank = 0; rank < sizes.size(); ++rank) messages[rank].resize(sizes[rank]);
}

}  // namespace

size_t Cluster::thread_count(size_t requested) const {
  const size_t allowed = wordkiln::thread_count(requested);
  if (requested > 0 || !transport_) return allowed;
  return std::clamp<size_t>(std::thread::hardware_concurrency() / transport_->local_size(), 1,
                            allowed);
}

void Cluster::exchange(std::span<const std::string_view> sent, std::vector<std::string>& received) {
  if (!transport_) return received.assign(sent.begin(), sent.end());
  for (size_t to = 0; to < sent.size(); ++to) {
    told_[to] = static_cast<int64_t>(sent[to].size());
    if (to != rank()) traffic_.bytes += sent[to].size();
  }
  meet();
  make_room(heard_, received);
  meet();  // a rank may have had no room
  transport_->swap_bytes(sent, received);
}

std::vector<std::string> Cluster::gather(std::string_view bytes) {
  std::vector<std::string> all;
  exchange(std::vector(size(), bytes), all);
  return all;
}

bool Cluster::any(bool condition) {
  if (!transport_) return condition;
  std::fill(told_.begin(), told_.end(), condition ? 1 : 0);
  meet();
  return std::find(heard_.begin(), heard_.end(), 1) != heard_.end();
}

bool Cluster::agree(std::string_view bytes) {
  const std::vector<std::string> all = gather(bytes);
  return std::adjacent_find(all.begin(), all.end(), std::not_equal_to()) == all.end();
}

void Cluster::meet() {
  transport_->swap_numbers(told_, heard_);
  if (std::find(heard_.begin(), heard_.end(), kFailed) != heard_.end()) throw OtherRankFailed();
}

void Cluster::run_together(const std::function<void()>& job) {
  if (!launched_with_others()) return job();
  run_together(open_transport(), job);
}

void Cluster::run_together(std::unique_ptr<Transport> transport, const std::function<void()>& job) {
  transport_ = std::move(transport);
  const std::string failure = run_to_the_end(job);
  const bool leads = rank() == 0;
  transport_.reset();
  // Were another rank to exit with an error, mpirun could kill rank 0 before it had spoken.
  if (leads && !failure.empty()) throw_described(failure);
}

// Describes the job's failure, if any. Should even that throw, the process aborts and mpirun ends
// the others.
std::string Cluster::run_to_the_end(const std::function<void()>& job) noexcept {
  told_.resize(size());
  heard_.resize(size());
  try {
    job();
    any(false);  // another rank may still fail after its last exchange
    return "";
  } catch (const OtherRankFailed&) {
    return first_failure("");
  } catch (const std::exception&) {
    std::fill(told_.begin(), told_.end(), kFailed);
    transport_->swap_numbers(told_, heard_);
    return first_failure(describe_current_exception());
  }
}

std::string Cluster::first_failure(const std::string& own_failure) noexcept {
  std::fill(told_.begin(), told_.end(), own_failure.size());
  transport_->swap_numbers(told_, heard_);
  std::vector<std::string> failures;
  make_room(heard_, failures);
  transport_->swap_bytes(std::vector<std::string_view>(size(), own_failure), failures);
  size_t first = 0;
  while (failures[first].empty()) ++first;
  return first == 0 ? failures[0] : failures[first].insert(1, fmt::format("rank {}: ", first));
}

Cluster& cluster() {
  static Cluster instance;
  return instance;
}

}  // namespace wordkiln
