#include "feed.h"

#include "text.h"

namespace wordkiln::python {
namespace {

// Enough to pay for the change of thread, and little enough to stay in the cache.
constexpr size_t kFeedRecords = 2048;
constexpr size_t kFeedBytes = 512 << 10;

size_t bytes_in(const Record& record) {
  return record.text.size() + record.tokens.size() * sizeof(std::string);
}

}  // namespace

bool Feed::next(Record& record) {
  if (taken_ == size_ && !ended_) {
    taken_ = size_ = 0;
    call_on_caller(context_, [&] { fetch(); });
  }
  if (taken_ == size_) return false;
  Record& fetched = batch_[taken_++];
  fetched.line = record.line;
  std::swap(record, fetched);
  ++count_;
  return true;
}

void Feed::fetch() {
  const WithGil gil;
  if (!iterator_) iterator_ = share(checked(PyObject_GetIter(iterable_.get())));
  for (size_t bytes = 0; size_ < kFeedRecords && bytes < kFeedBytes; ++size_) {
    const nb::object item = nb::steal(PyIter_Next(iterator_.get()));
    if (!item.is_valid()) {
      if (PyErr_Occurred() != nullptr) throw nb::python_error();
      ended_ = true;
      return;
    }
    if (size_ == batch_.size()) batch_.emplace_back();
    Record& record = batch_[size_];
    // Buffers are reused, but each slot must not keep the largest record that it ever held.
    if (record.text.capacity() + record.tokens.capacity() * sizeof(std::string) > kFeedBytes / 32)
      std::exchange(record, {});
    record.clear();
    try {
      read_(item, record);
    } catch (const nb::builtin_exception& error) {
      const std::string place = "item " + std::to_string(count_ + size_) + " of the data: ";
      throw nb::builtin_exception(error.type(), (place + error.what()).c_str());
    }
    bytes += bytes_in(record);
  }
}

}  // namespace wordkiln::python
