#include "app/drop_in/fasttext_lines.h"

#include "app/output.h"
#include "wordkiln/fasttext.h"

namespace wordkiln::app::fasttext {

void LineWorker::process(std::span<const Record> batch) {
  for (const Record& record : batch) {
    const bool ends_line = record.text.ends_with('\n');
    const std::span<const std::string_view> tokens = tokenizer_.split(record.text);
    if (splits_examples_) {
      for_each_example(tokens, ends_line, [&](auto example, bool ends) { take(example, ends); });
    } else {
      take(tokens, ends_line);
    }
  }
}

void LineWorker::deliver() {
  print(out_);
  flush_output();
  out_.clear();
}

}  // namespace wordkiln::app::fasttext
