#include "wordkiln/base/cluster.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "wordkiln/base/error.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/base/transport.h"

namespace wordkiln {
namespace {

// Ranks wait for each other only in an all-to-all of numbers, or just after one with nothing in
// between that can throw. So a rank that fails anywhere else can join the next one and send this
// number, and none is left waiting.
constexpr int64_t kFailed = -1;

// Unwinds a rank that has heard of another's failure. No handler of errors catches it on the way.
struct OtherRankFailed {};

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

// The first byte is its kind, which lets rank 0 throw the same.
std::string describe_current_exception() {
  const auto described = [](ErrorKind kind, const std::string& text) {
    return static_cast<char>(kind) + text;
  };
  try {
    throw;
  } catch (const Exception& error) {
    return described(error.kind(), error.marked());
  } catch (const std::bad_alloc&) {
    return described(ErrorKind::failed,
                     "out of memory; use a smaller model or fewer ranks on a machine");
  } catch (const std::exception& error) {
    return described(ErrorKind::failed, error.what());
  }
}

void resize_each(std::span<const int64_t> sizes, std::vector<std::string>& messages) {
  messages.resize(sizes.size());
  for (size_t rank = 0; rank < sizes.size(); ++rank) messages[rank].resize(sizes[rank]);
}

}  // namespace

struct Cluster::Link {
  void all_to_all() {
    transport->swap_numbers(sent, received);
    if (std::count(received.begin(), received.end(), kFailed) > 0) throw OtherRankFailed();
  }

  // Describes the job's failure, if any. Should even that throw, the process aborts and mpirun ends
  // the others.
  std::string run_to_the_end(const Job& job, const Cluster& ranks) noexcept {
    try {
      job(ranks);
      ranks.any(false);  // another rank may still fail after its last exchange
      return "";
    } catch (const OtherRankFailed&) {
      return first_failure("");
    } catch (const std::exception&) {
      std::fill(sent.begin(), sent.end(), kFailed);
      transport->swap_numbers(sent, received);
      return first_failure(describe_current_exception());
    }
  }

  std::string first_failure(const std::string& own_failure) noexcept {
    std::fill(sent.begin(), sent.end(), own_failure.size());
    transport->swap_numbers(sent, received);
    std::vector<std::string> failures;
    resize_each(received, failures);
    transport->swap_bytes(std::vector<std::string_view>(sent.size(), own_failure), failures);
    size_t first = 0;
    while (failures[first].empty()) ++first;
    return first == 0 ? failures[0] : failures[first].insert(1, fmt::format("rank {}: ", first));
  }

  std::unique_ptr<Transport> transport;
  std::vector<int64_t> sent;  // a number for each rank
  std::vector<int64_t> received;
  Traffic traffic;
};

size_t Cluster::rank() const { return link_ ? link_->transport->rank() : 0; }
size_t Cluster::size() const { return link_ ? link_->transport->size() : 1; }
Traffic& Cluster::traffic() const { return link_->traffic; }

size_t Cluster::thread_count(size_t requested) const {
  const size_t allowed = wordkiln::thread_count(requested);
  if (requested > 0 || !link_) return allowed;
  return std::clamp<size_t>(std::thread::hardware_concurrency() / link_->transport->local_size(), 1,
                            allowed);
}

void Cluster::exchange(std::span<const std::string_view> sent,
                       std::vector<std::string>& received) const {
  if (!link_) return received.assign(sent.begin(), sent.end());
  for (size_t to = 0; to < sent.size(); ++to) {
    link_->sent[to] = static_cast<int64_t>(sent[to].size());
    if (to != rank()) link_->traffic.bytes += sent[to].size();
  }
  link_->all_to_all();
  resize_each(link_->received, received);
  link_->all_to_all();  // a rank may have run out of memory
  link_->transport->swap_bytes(sent, received);
}

std::vector<std::string> Cluster::gather(std::string_view bytes) const {
  std::vector<std::string> all;
  exchange(std::vector(size(), bytes), all);
  return all;
}

bool Cluster::any(bool condition) const {
  if (!link_) return condition;
  std::fill(link_->sent.begin(), link_->sent.end(), condition ? 1 : 0);
  link_->all_to_all();
  return std::count(link_->received.begin(), link_->received.end(), 1) > 0;
}

bool Cluster::agree(std::string_view bytes) const {
  const std::vector<std::string> all = gather(bytes);
  return std::adjacent_find(all.begin(), all.end(), std::not_equal_to()) == all.end();
}

void Cluster::run_together(const Job& job) {
  if (!launched_with_others()) return job({});
  run_together(open_transport(), job);
}

void Cluster::run_together(std::unique_ptr<Transport> transport, const Job& job) {
  const std::vector<int64_t> numbers(transport->size());
  Cluster ranks;
  ranks.link_ = std::make_shared<Link>(Link{std::move(transport), numbers, numbers});
  const std::string failure = ranks.link_->run_to_the_end(job, ranks);
  // Were another rank to exit with an error, mpirun could kill rank 0 before it had spoken.
  if (ranks.rank() > 0 || failure.empty()) return;
  throw Error(static_cast<ErrorKind>(failure.front()), failure.substr(1));
}

}  // namespace wordkiln
