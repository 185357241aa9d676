#pragma once

#include <functional>
#include <string>

#include "wordkiln/io/output_file.h"

namespace wordkiln {

// Writes `count` items in order. Printing numbers is slow, so threads make the text of `batch`
// items each at the same time, by calling text_of(first, end).
void write_in_parallel(OutputFile& file, size_t count, size_t batch, size_t threads,
                       const std::function<std::string(size_t first, size_t end)>& text_of);

// The same, an item at a time: append(index, text) adds one to a batch's text.
template <class Append>
void write_each_in_parallel(OutputFile& file, size_t count, size_t threads, const Append& append) {
  constexpr size_t kBatch = 1024;
  write_in_parallel(file, count, kBatch, threads, [&](size_t first, size_t end) {
    std::string text;
    for (size_t index = first; index < end; ++index) append(index, text);
    return text;
  });
}

}  // namespace wordkiln
