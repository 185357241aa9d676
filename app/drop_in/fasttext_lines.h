#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "wordkiln/base/progress.h"
#include "wordkiln/io/record_pipeline.h"
#include "wordkiln/text/tokenizer.h"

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

// Reads `path`, or standard input for `-`. `threads` 0 uses every CPU.
void process_lines(const std::string& path, size_t threads, Progress& progress,
                   const std::function<std::unique_ptr<RecordWorker>()>& make_worker);

}  // namespace wordkiln::app::fasttext
