#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/train/transport.h"

namespace wordkiln {

// What a rank's exchanges have cost.
struct Traffic {
  uint64_t bytes = 0;  // sent to other ranks
  uint64_t rounds = 0;
  double seconds = 0;  // in which the rounds' rows were exchanged
};

// The processes that share a job. Outside `run_together` that is this process alone.
// Every rank must make the same exchanges in the same order.
class Cluster {
 public:
  size_t rank() const { return transport_ ? transport_->rank() : 0; }
  size_t size() const { return transport_ ? transport_->size() : 1; }
  // `requested`, or for 0 this rank's fair part of the machine's CPUs.
  size_t thread_count(size_t requested) const;
  Traffic& traffic() { return traffic_; }

  // Sends entry r to rank r, and sets entry r of `received` to what rank r sent here.
  void exchange(std::span<const std::string_view> sent, std::vector<std::string>& received);
  // Every rank's bytes, in order of rank.
  std::vector<std::string> gather(std::string_view bytes);
  template <class T>
  std::vector<T> gather_values(const T& value) {
    std::vector<T> values;
    for (const std::string& bytes : gather({reinterpret_cast<const char*>(&value), sizeof value})) {
      std::memcpy(&values.emplace_back(), bytes.data(), sizeof value);
    }
    return values;
  }
  // Whether `condition` holds on any rank.
  bool any(bool condition);
  // Whether all ranks have the same `bytes`.
  bool agree(std::string_view bytes);

  // Calls `job`, joined to the other ranks if mpirun or srun started this process. If it throws
  // on any rank, it ends on all at their next exchange, and this throws on rank 0 alone.
  void run_together(const std::function<void()>& job);
  // The same, with the ranks that `transport` reaches.
  void run_together(std::unique_ptr<Transport> transport, const std::function<void()>& job);

 private:
  void meet();
  std::string run_to_the_end(const std::function<void()>& job) noexcept;
  std::string first_failure(const std::string& own_failure) noexcept;

  std::unique_ptr<Transport> transport_;
  // For each rank, the number to tell it at a meeting, and the number that it told.
  std::vector<int64_t> told_;
  std::vector<int64_t> heard_;
  Traffic traffic_;
};

// MPI allows one to a process.
Cluster& cluster();

}  // namespace wordkiln
