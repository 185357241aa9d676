#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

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

  // All ranks call these together. Entry r of `sent` goes to rank r, and entry r of `received`,
  // which has the right size already, comes from it. They cannot throw, since the other ranks would
  // then wait for ever.
  virtual void swap_numbers(std::span<const int64_t> sent,
                            std::span<int64_t> received) noexcept = 0;
  virtual void swap_bytes(std::span<const std::string_view> sent,
                          std::span<std::string> received) noexcept = 0;
};

}  // namespace wordkiln

// The module's entry point. The caller owns the result.
extern "C" wordkiln::Transport* wordkiln_open_transport();
