#include "app/drop_in/number_text.h"

#include <algorithm>
#include <vector>

#include "wordkiln/base/memory.h"
#include "wordkiln/base/threads.h"

namespace wordkiln::app {

void append_number(std::string& out, double number, NumberStyle style) {
  char digits[64];  // the largest float has 39 before the point
  out.append(digits,
             std::to_chars(digits, std::end(digits), number, style.format, style.precision).ptr);
}

void append_vector_line(std::string& out, std::span<const float> vector, NumberStyle style) {
  for (const float value : vector) {
    append_number(out, value, style);
    out += ' ';
  }
  out += '\n';
}

void write_in_parallel(OutputFile& file, size_t count, size_t threads,
                       const std::function<void(size_t index, std::string& out)>& append) {
  constexpr size_t kBatch = 1024;
  std::vector<std::string> pieces(thread_count(threads));
  for (size_t start = 0; start < count; start += kBatch * pieces.size()) {
    const size_t used = std::min(pieces.size(), divide_up(count - start, kBatch));
    parallel_for(used, used, [&](size_t piece, size_t /*thread*/) {
      std::string text;
      const size_t first = start + piece * kBatch;
      for (size_t index = first; index < std::min(count, first + kBatch); ++index)
        append(index, text);
      pieces[piece] = std::move(text);
    });
    for (size_t piece = 0; piece < used; ++piece) file.write(pieces[piece]);
  }
}

}  // namespace wordkiln::app
