// Records, where they come from, and how to work through them in parallel.

#pragma once

#include <string>
#include <vector>

#include "wordkiln/data/record_worker.h"
#include "wordkiln/data/source.h"
#include "wordkiln/text/tokenizer.h"

namespace wordkiln {

// Works through `source` in batches, on the context's threads and in constant memory. Every record
// that has arrived is delivered before it waits for a pipe, and every record before a malformed one
// is delivered before that is thrown. Workers are made as they are needed, one at a time.
WORDKILN_EXPORT void process_records(const Source& source, Reading reading,
                                     const MakeWorker& make_worker, const Context& context = {},
                                     size_t batch_records = 256);

// A source for each of the files under `paths`, to score them one by one.
WORDKILN_EXPORT std::vector<Source> source_for_each_file(const std::vector<std::string>& paths,
                                                         const InputOptions& options = {});

}  // namespace wordkiln
