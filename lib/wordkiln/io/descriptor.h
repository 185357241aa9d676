#pragma once

#include <string>
#include <utility>

namespace wordkiln {

// `temp_dir`, or if that is empty $TMPDIR, or else /var/tmp.
std::string temp_directory(std::string temp_dir);

// `ulimit -n`.
size_t most_open_files();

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
  // Creates a file with no name, which not even a kill leaves behind. Throws Error.
  static Descriptor open_unnamed(const std::string& temp_dir);

  int number() const { return number_; }
  // Whether it is an ordinary file, rather than a pipe or a device.
  bool is_regular() const;
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

}  // namespace wordkiln
