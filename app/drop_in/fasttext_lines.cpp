#include "app/drop_in/fasttext_lines.h"

#include <algorithm>

#include "app/drop_in/dash_flags.h"
#include "app/output.h"

namespace wordkiln::app::fasttext {

void LineWorker::process(std::span<const Record> batch) {
  for (const Record& record : batch) {
    const bool ends_line = record.text.ends_with('\n');
    std::span<const std::string_view> tokens = tokenizer_.split(record.text);
    while (splits_examples_) {
      const size_t length = std::find(tokens.begin(), tokens.end(), kEndOfLine) - tokens.begin();
      if (length == tokens.size() || (length + 1 == tokens.size() && !ends_line)) break;
      take(tokens.first(length), true);
      tokens = tokens.subspan(length + 1);
    }
    take(tokens, ends_line);
  }
}

void LineWorker::deliver() {
  print(out_);
  flush_output();
  out_.clear();
}

}  // namespace wordkiln::app::fasttext
