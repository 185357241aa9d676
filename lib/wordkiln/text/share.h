#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

namespace wordkiln {

// One process's part in a job that several share. Each reads all the input, but keeps only
// every `count`th batch of it.
struct Share {
  size_t index = 0;
  size_t count = 1;
  // Gives every process the bytes of all, in order of index. Not called when `count` is 1.
  std::function<std::vector<std::string>(const std::string& bytes)> exchange;

  bool has(uint64_t batch) const { return batch % count == index; }

  // The plain values of all processes, in order of index.
  template <class T>
  std::vector<T> gather(std::vector<T> own) const {
    if (count == 1) return own;
    std::string bytes(own.size() * sizeof(T), '\0');
    if (!own.empty()) std::memcpy(bytes.data(), own.data(), bytes.size());
    std::vector<T> all;
    for (const std::string& part : exchange(bytes)) {
      const size_t start = all.size();
      all.resize(start + part.size() / sizeof(T));
      if (!part.empty()) std::memcpy(static_cast<void*>(&all[start]), part.data(), part.size());
    }
    return all;
  }
};

}  // namespace wordkiln
