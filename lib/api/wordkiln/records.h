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

// A source that calls `start` for each pass. The context lasts as long as the pass does. `size` is
// the number of records, or 0 if that is not known. `bad_records` is for one such as a score of
// NaN.
using StartPass = std::function<Generator(Reading, const Context&)>;
WORDKILN_EXPORT Source from_generators(StartPass start, bool can_reread, uint64_t size = 0,
                                       BadRecords bad_records = BadRecords::error);

// For a source whose data belongs to one thread. Given the context of its pass, this calls `action`
// on the thread that the work was asked for on, and waits. It needs that call to have a `progress`.
WORDKILN_EXPORT void call_on_caller(const Context& context, const std::function<void()>& action);

// A source for each of the files under `paths`, to score them one by one. Files that take
// their labels from their paths make one source together.
WORDKILN_EXPORT std::vector<Source> source_for_each_file(const std::vector<std::string>& paths,
                                                         const InputOptions& options = {});

}  // namespace wordkiln
