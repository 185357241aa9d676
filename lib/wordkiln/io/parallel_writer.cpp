#include "wordkiln/io/parallel_writer.h"

#include <algorithm>
#include <vector>

#include "wordkiln/base/memory.h"
#include "wordkiln/base/threads.h"

namespace wordkiln {

void write_in_parallel(OutputFile& file, size_t count, size_t batch, size_t threads,
                       const std::function<std::string(size_t, size_t)>& text_of) {
  std::vector<std::string> pieces(thread_count(threads));
  for (size_t start = 0; start < count; start += batch * pieces.size()) {
    const size_t used = std::min(pieces.size(), divide_up(count - start, batch));
    parallel_for(used, used, [&](size_t piece, size_t /*thread*/) {
      const size_t first = start + piece * batch;
      pieces[piece] = text_of(first, std::min(count, first + batch));
    });
    for (size_t piece = 0; piece < used; ++piece) file.write(pieces[piece]);
  }
}

}  // namespace wordkiln
