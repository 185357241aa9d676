#pragma once

#include <string>
#include <utility>

namespace wordkiln {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  // Opens a file, a pipe or `-` for reading. Throws Error.
  static Descriptor open_input(const std::string& path);

  int number() const { return number_; }
  // Whether it is an ordinary file, rather than a pipe or a device.
  bool is_regular() const;
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

}  // namespace wordkiln
