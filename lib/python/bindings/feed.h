#pragma once

#include <vector>

#include "gil.h"
#include "wordkiln/records.h"

namespace wordkiln::python {

// One pass over a Python iterable, for any of the library's threads. The items are fetched in
// batches on the thread that made the call, since a cursor or a generator may belong to it, and
// only there can Ctrl-C break into one that waits.
class Feed {
 public:
  // Fills an empty record from an item.
  using Read = void (*)(nb::handle item, Record& record);

  // The context must outlive it.
  Feed(SharedObject iterable, Read read, const Context& context)
      : iterable_(std::move(iterable)), read_(read), context_(context) {}

  // Replaces all of `record` but its line. False at the end.
  bool next(Record& record);
  uint64_t count() const { return count_; }

 private:
  void fetch();

  SharedObject iterable_;
  SharedObject iterator_;
  Read read_;
  const Context& context_;
  std::vector<Record> batch_;
  size_t size_ = 0;  // of the batch
  size_t taken_ = 0;
  uint64_t count_ = 0;
  bool ended_ = false;
};

}  // namespace wordkiln::python
