#include "wordkiln/train/cluster.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "wordkiln/base/error.h"
#include "wordkiln/base/threads.h"

namespace wordkiln {
namespace {

// Sent in place of a message's size.
constexpr int64_t kFailed = -1;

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
    return kUsage + std::string(error.what());
  } catch (const Interrupted& error) {
    return kInterrupted + std::string(error.what());
  } catch (const std::bad_alloc&) {
    return kOther + std::string("out of memory");
  } catch (const std::exception& error) {
    return kOther + std::string(error.what());
  }
}

void swap_messages(Transport& transport, std::span<const std::string_view> sent,
                   const std::vector<int64_t>& sizes, std::vector<std::string>& received) {
  received.resize(sizes.size());
  for (size_t rank = 0; rank < sizes.size(); ++rank) received[rank].resize(sizes[rank]);
  transport.swap_bytes(sent, received);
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
  std::vector<int64_t> sizes;
  for (size_t to = 0; to < sent.size(); ++to) {
    sizes.push_back(static_cast<int64_t>(sent[to].size()));
    if (to != rank()) bytes_sent_ += sent[to].size();
  }
  sizes = transport_->swap_numbers(sizes);
  if (std::find(sizes.begin(), sizes.end(), kFailed) != sizes.end()) throw_shared_failure("");
  swap_messages(*transport_, sent, sizes, received);
}

std::vector<std::string> Cluster::gather(std::string_view bytes) {
  std::vector<std::string> all;
  exchange(std::vector(size(), bytes), all);
  return all;
}

bool Cluster::any(bool condition) {
  const std::vector<std::string> answers = gather(condition ? "y" : "");
  return std::find(answers.begin(), answers.end(), "y") != answers.end();
}

// A failed rank takes part in the exchange that the others are about to make, and says so there.
void Cluster::share_failure(const std::string& failure) {
  transport_->swap_numbers(std::vector(size(), kFailed));
  throw_shared_failure(failure);
}

void Cluster::throw_shared_failure(const std::string& own_failure) {
  failed_ = true;
  std::vector<std::string> failures;
  const std::vector own_size(size(), static_cast<int64_t>(own_failure.size()));
  swap_messages(*transport_, std::vector<std::string_view>(size(), own_failure),
                transport_->swap_numbers(own_size), failures);
  size_t first = 0;
  while (failures[first].empty()) ++first;
  const std::string message =
      (first == 0 ? "" : fmt::format("rank {}: ", first)) + failures[first].substr(1);
  if (failures[first].front() == kUsage) throw UsageError("{}", message);
  if (failures[first].front() == kInterrupted) throw Interrupted("{}", message);
  throw Error("{}", message);
}

void Cluster::run_together(const std::function<void()>& job) {
  if (!launched_with_others()) return job();
  transport_ = open_transport();
  std::exception_ptr failure;
  try {
    try {
      job();
      gather("");  // a rank may still fail after its last exchange
    } catch (const std::exception&) {
      if (failed_) throw;
      share_failure(describe_current_exception());
    }
  } catch (const Error&) {
    // Were another rank to exit with an error, mpirun could kill rank 0 before it had spoken.
    if (rank() == 0) failure = std::current_exception();
  }
  transport_.reset();
  if (failure) std::rethrow_exception(failure);
}

Cluster& cluster() {
  static Cluster instance;
  return instance;
}

}  // namespace wordkiln
