#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace wordkiln {

// All the bytes of a file, starting on a page boundary. A plain file is mapped; a pipe or a
// compressed file is read. Copies share the bytes.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  // Holds a copy of `bytes`.
  MappedFile(std::string name, std::string_view bytes);

  std::string_view bytes() const { return bytes_; }
  // Keeps `bytes` alive.
  const std::shared_ptr<const void>& owner() const { return owner_; }
  // The file's name, for messages.
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::string_view bytes_;
  std::shared_ptr<const void> owner_;
};

}  // namespace wordkiln
