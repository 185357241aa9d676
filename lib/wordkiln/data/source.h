#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/base/input_options.h"
#include "wordkiln/io/record.h"

struct ArrowArrayStream;

namespace wordkiln {

// One pass over a source. One thread at a time uses it, though not always the same one.
class WORDKILN_EXPORT RecordStream {
 public:
  virtual ~RecordStream() = default;

  // Replaces all of `record`. False at the end.
  virtual bool next(Record& record) = 0;
  // Whether `next` may have to wait for a pipe: the time to send the answers so far.
  virtual bool idle() { return false; }
  // How much has been read, if that can be known.
  virtual std::optional<double> fraction() const { return std::nullopt; }
  // The file of the last record, if it came from one.
  virtual std::string_view file() const { return {}; }
  // If each line of plain text is a record: how many lines have been read, with the blank ones.
  virtual uint64_t text_lines() const { return 0; }
};

// Records to train on, to score or to answer.
class WORDKILN_EXPORT RecordSource {
 public:
  virtual ~RecordSource() = default;

  // The source and the context must outlive the stream.
  virtual std::unique_ptr<RecordStream> open(Reading reading, const Context& context) const = 0;
  // For messages: "a.txt and 3 more files".
  virtual std::string name() const = 0;
  // Whether `open` may be called again. Work that needs a second pass otherwise keeps a copy.
  virtual bool can_reread() const = 0;
};
using Source = std::shared_ptr<const RecordSource>;

// Files, folders and pipes, with `-` for standard input. Throws at once if one is missing.
WORDKILN_EXPORT Source from_files(const std::vector<std::string>& paths, InputOptions options = {});
// Each line of a file as a text of raw bytes, with its ending.
WORDKILN_EXPORT Source from_raw_lines(const std::string& path);

WORDKILN_EXPORT Source from_records(std::vector<Record> records);
// `labels` is empty, or has one for each text.
WORDKILN_EXPORT Source from_texts(std::vector<std::string> texts,
                                  std::vector<std::string> labels = {});

// Fills an empty record, or returns false at the end.
using Generator = std::function<bool(Record&)>;
// It is read once. An exception from `next` comes out as itself.
WORDKILN_EXPORT Source from_generator(Generator next);

// Takes over an Arrow C stream, which is read once: a table, whose columns are chosen as a CSV
// file's are, or a single column of texts.
WORDKILN_EXPORT Source from_arrow(ArrowArrayStream* stream, InputOptions options = {});

// Copies `source` when it is first opened, into memory and then a temporary file, and can be read
// any number of times. A pipe or a table keeps the `Reading` that it was first opened with.
WORDKILN_EXPORT Source cached(Source source);

// The records whose number, from 0, `keeps` accepts.
WORDKILN_EXPORT Source subset(Source source, std::function<bool(uint64_t)> keeps);

struct SourceSplit {
  Source kept;
  Source held_out;
};
// Holds out each record with the chance `share`.
WORDKILN_EXPORT SourceSplit split(Source source, double share, uint64_t seed = 1);

}  // namespace wordkiln
