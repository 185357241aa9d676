#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "wordkiln/base/export.h"

namespace wordkiln {

// What a rank's exchanges have cost.
struct Traffic {
  uint64_t bytes = 0;  // sent to other ranks
  uint64_t rounds = 0;
  double seconds = 0;  // in which the rounds' rows were exchanged
};

class Transport;

// The processes that share a job: this one alone, unless it comes from `run_together`. Copies share
// the connection. Every rank must make the same exchanges in the same order.
class WORDKILN_EXPORT Cluster {
 public:
  using Job = std::function<void(const Cluster&)>;

  size_t rank() const;
  size_t size() const;
  // `requested`, or for 0 this rank's fair part of the machine's CPUs.
  size_t thread_count(size_t requested) const;
  // Needs more than one rank.
  Traffic& traffic() const;

  // Sends entry r to rank r, and sets entry r of `received` to what rank r sent here.
  void exchange(std::span<const std::string_view> sent, std::vector<std::string>& received) const;
  // Every rank's bytes, in order of rank.
  std::vector<std::string> gather(std::string_view bytes) const;
  template <class T>
  std::vector<T> gather_values(const T& value) const {
    std::vector<T> values;
    for (const std::string& bytes : gather({reinterpret_cast<const char*>(&value), sizeof value})) {
      std::memcpy(&values.emplace_back(), bytes.data(), sizeof value);
    }
    return values;
  }
  // Whether `condition` holds on any rank.
  bool any(bool condition) const;
  // Whether all ranks have the same `bytes`.
  bool agree(std::string_view bytes) const;

  // Calls `job`, joined to the other ranks if mpirun or srun started this process. If it throws
  // on any rank, it ends on all at their next exchange, and this throws on rank 0 alone.
  static void run_together(const Job& job);
  // The same, with the ranks that `transport` reaches.
  static void run_together(std::unique_ptr<Transport> transport, const Job& job);

 private:
  struct Link;
  std::shared_ptr<Link> link_;
};

}  // namespace wordkiln
