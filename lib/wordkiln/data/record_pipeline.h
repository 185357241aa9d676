#pragma once

#include "wordkiln/data/record_worker.h"
#include "wordkiln/data/source.h"

namespace wordkiln {

// Works through `source` in batches, on up to `threads` threads (0: one for each CPU) and in
// constant memory. Every record that has arrived is delivered before it waits for a pipe, and every
// record before a malformed one is delivered before that is thrown. Workers are made as they are
// needed, one at a time.
void process_records(RecordStream& source, size_t threads, const MakeWorker& make_worker,
                     size_t batch_records = 256);

}  // namespace wordkiln
