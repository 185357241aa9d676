#include "wordkiln/records.h"

#include <algorithm>

#include "wordkiln/base/supervise.h"
#include "wordkiln/data/generated_source.h"
#include "wordkiln/data/record_pipeline.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {

void process_records(const Source& source, Reading reading, const MakeWorker& make_worker,
                     const Context& context, size_t batch_records) {
  supervise(context, [&](const Context& inner) {
    process_records(*source->open(reading, inner), inner.thread_count(), make_worker,
                    std::max<size_t>(batch_records, 1));
  });
}

Source from_generators(StartPass start, bool can_reread, uint64_t size, BadRecords bad_records) {
  using enum GeneratedSource::Passes;
  return std::make_shared<GeneratedSource>("the input", can_reread ? many : one, std::move(start),
                                           size, bad_records);
}

void call_on_caller(const Context& context, const std::function<void()>& action) {
  call_supervisor(context, action);
}

std::vector<Source> source_for_each_file(const std::vector<std::string>& paths,
                                         const InputOptions& options) {
  const bool are_one_whole = labels_by_path(options) || !options.group_by.empty();
  if (are_one_whole && !paths.empty()) return {from_files(paths, options)};
  std::vector<Source> sources;
  for (const std::string& file : expand_inputs(paths))
    sources.push_back(from_files({file}, options));
  return sources;
}

}  // namespace wordkiln
