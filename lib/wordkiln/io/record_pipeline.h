#pragma once

#include <functional>
#include <memory>
#include <span>

#include "wordkiln/io/record.h"

namespace wordkiln {

// A RecordReader or a RecordStream.
struct RecordSource {
  template <class Reader>
  static RecordSource of(Reader& reader) {
    return {[&reader](Record& record) { return reader.next(record); },
            [&reader] { return reader.idle(); }};
  }

  std::function<bool(Record&)> next;
  std::function<bool()> idle;
};

// One thread's part in `process_records`. Each batch passes through its three steps.
class RecordWorker {
 public:
  virtual ~RecordWorker() = default;

  // Called as each record is read, while the reader is still at it and no other thread uses it.
  virtual void note_read(const Record& /*record*/) {}
  // Called in parallel. Keeps its results for `deliver`.
  virtual void process(std::span<const Record> batch) = 0;
  // Called for one batch at a time, in the input's order.
  virtual void deliver() = 0;
};

// Works through `source` in batches, on up to `threads` threads (0: one for each CPU) and in
// constant memory. Every record that has arrived is delivered before it waits for a pipe, and every
// record before a malformed one is delivered before that is thrown. Workers are made as they are
// needed, one at a time.
void process_records(const RecordSource& source, size_t threads,
                     const std::function<std::unique_ptr<RecordWorker>()>& make_worker,
                     size_t batch_records = 256);

}  // namespace wordkiln
