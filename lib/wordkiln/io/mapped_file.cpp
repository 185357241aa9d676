#include "wordkiln/io/mapped_file.h"

#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cstdint>

#include "wordkiln/base/error.h"
#include "wordkiln/io/byte_stream.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/spill_array.h"

namespace wordkiln {
namespace {

SpillBuffer read_all(ByteStream& stream) {
  SpillBuffer bytes({}, SIZE_MAX);
  for (size_t added = 1; added > 0;) {
    const size_t size = bytes.size();
    bytes.resize(size + kMebibyte);
    added = stream.read({bytes.data() + size, kMebibyte});
    bytes.resize(size + added);
  }
  bytes.shrink_to_fit();
  return bytes;
}

}  // namespace

MappedFile::MappedFile(const std::string& path) : name_(input_name(path)) {
  Descriptor file = Descriptor::open_input(path);
  struct stat status {};
  if (file.is_regular() && fstat(file.number(), &status) == 0 && status.st_size > 0) {
    const size_t size = status.st_size;
    // The lock lasts as long as the mapping, and keeps an OutputFile from writing into it.
    flock(file.number(), LOCK_SH | LOCK_NB);
    void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
    if (memory == MAP_FAILED) {
      throw Error("{}: cannot map its {} bytes: {}", name_, size, system_message());
    }
    owner_ = std::shared_ptr<void>(memory, [size](void* mapped) { munmap(mapped, size); });
    bytes_ = {static_cast<const char*>(memory), size};
    if (compression_of(bytes_) == Compression::none) return;
  }
  ByteStream stream(std::move(file), name_);
  const auto held = std::make_shared<const SpillBuffer>(read_all(stream));
  bytes_ = {held->data(), held->size()};
  owner_ = held;
}

MappedFile::MappedFile(std::string name, std::string_view bytes) : name_(std::move(name)) {
  const auto held = std::make_shared<SpillArray<char>>(std::string(), SIZE_MAX);
  held->append(bytes);
  bytes_ = {held->items().data(), held->size()};
  owner_ = held;
}

}  // namespace wordkiln
