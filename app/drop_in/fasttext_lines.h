#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include "wordkiln/records.h"

namespace wordkiln::app::fasttext {

// Works through lines as fastText reads them, and prints what it has added to `out_`.
class LineWorker : public RecordWorker {
 public:
  void process(std::span<const Record> batch) final;
  void deliver() override;

 protected:
  // A classifier takes a written-out `</s>` for the end of an example.
  explicit LineWorker(bool splits_examples) : splits_examples_(splits_examples) {}

  // `ends_line` is false for a last line without a newline.
  virtual void take(std::span<const std::string_view> tokens, bool ends_line) = 0;

  std::string out_;

 private:
  bool splits_examples_;
  Tokenizer tokenizer_{TokenizerKind::ascii};
};

// Reads `path`, or standard input for `-`.
inline void process_lines(const std::string& path, const Context& context,
                          const MakeWorker& make_worker) {
  process_records(from_raw_lines(path), Reading::queries, make_worker, context);
}

}  // namespace wordkiln::app::fasttext
