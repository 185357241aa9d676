#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wordkiln {

// The little that training needs of MPI. It lives in a module that is loaded only under mpirun, so
// that other runs neither wait for MPI's libraries nor need them installed.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual size_t rank() const = 0;
  virtual size_t size() const = 0;
  // The ranks on this machine, this one among them.
  virtual size_t local_size() const = 0;

  // All ranks call these together. Entry r of an argument goes to rank r, and entry r of a result
  // came from it. The strings of `received` have the right sizes already.
  virtual std::vector<int64_t> swap_numbers(const std::vector<int64_t>& sent) = 0;
  virtual void swap_bytes(std::span<const std::string_view> sent,
                          std::span<std::string> received) = 0;
};

}  // namespace wordkiln

// The module's entry point. The caller owns the result.
extern "C" wordkiln::Transport* wordkiln_open_transport();
