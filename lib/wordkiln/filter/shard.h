#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wordkiln/data/source.h"
#include "wordkiln/filter/settings.h"
#include "wordkiln/io/annotator.h"
#include "wordkiln/io/record_copier.h"

namespace wordkiln {

// One input, in any format, on its way to outputs of the same format.
class FileShard {
 public:
  // A record between being read and being written.
  struct Held {
    std::vector<AddedCell> cells;  // for the columns of its output
    uint64_t row = 0;
    RecordCopier::Copy copy;
    Annotator::Slot slot;
    std::string insertion;
  };

  // What each output's records gain. A later list has all that an earlier one has.
  using Annotations = std::span<const std::vector<Annotation>>;

  // Without `outputs` it only reads, and checks that the records can take the annotations.
  static std::unique_ptr<FileShard> open(const std::string& input,
                                         std::span<const std::string> outputs,
                                         Annotations annotations, const FilterOptions& options,
                                         const Context& context);
  virtual ~FileShard() = default;

  virtual RecordStream& records() = 0;
  virtual uint64_t bytes_read() const = 0;
  // Once the records have ended.
  virtual uint64_t bad_records() const = 0;

  // As a record is read.
  virtual void hold(const Record& record, Held& held) = 0;
  // On any thread, once the cells are set.
  virtual void prepare(size_t /*output*/, Held& /*held*/) const {}
  // In the input's order.
  virtual void write(size_t output, const Held& held) = 0;
  // `more_follows` says that another shard will go to the same stream.
  virtual void commit(size_t output, bool more_follows) = 0;
};

}  // namespace wordkiln
