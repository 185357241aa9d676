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

// The processes that share a job. Outside `run_together` that is this process alone.
// Every rank must make the same exchanges in the same order.
class Cluster {
 public:
  size_t rank() const { return transport_ ? transport_->rank() : 0; }
  size_t size() const { return transport_ ? transport_->size() : 1; }
  // `requested`, or for 0 this rank's fair part of the machine's CPUs.
  size_t thread_count(size_t requested) const;
  uint64_t bytes_sent() const { return bytes_sent_; }

  // Sends entry r to rank r, and sets entry r of `received` to what rank r sent here. Throws the
  // error of any rank that has failed.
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

  // Calls `job`, joined to the other ranks if mpirun or srun started this process. If it throws
  // on any rank, it ends on all at their next exchange, and this throws on rank 0 alone.
  void run_together(const std::function<void()>& job);

 private:
  void share_failure(const std::string& failure);
  [[noreturn]] void throw_shared_failure(const std::string& own_failure);

  std::unique_ptr<Transport> transport_;
  bool failed_ = false;
  uint64_t bytes_sent_ = 0;
};

// MPI allows one to a process.
Cluster& cluster();

}  // namespace wordkiln
