#pragma once

#include <functional>
#include <memory>
#include <span>

#include "wordkiln/base/export.h"
#include "wordkiln/io/record.h"

namespace wordkiln {

// One thread's part in `process_records`. Each batch passes through its three steps.
class WORDKILN_EXPORT RecordWorker {
 public:
  virtual ~RecordWorker() = default;

  // Called as each record is read, while the reader is still at it and no other thread uses it.
  virtual void note_read(const Record& /*record*/) {}
  // Called in parallel. Keeps its results for `deliver`.
  virtual void process(std::span<const Record> batch) = 0;
  // Called for one batch at a time, in the input's order.
  virtual void deliver() = 0;
};
using MakeWorker = std::function<std::unique_ptr<RecordWorker>()>;

}  // namespace wordkiln
