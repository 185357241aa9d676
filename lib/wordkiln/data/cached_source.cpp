#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "wordkiln/data/generated_source.h"
#include "wordkiln/io/spill_array.h"

namespace wordkiln {
namespace {

// Calls visit(field) for each field of a record, which is how it is both stored and read back.
template <class AnyRecord, class Visit>
void for_each_field(AnyRecord& record, Visit& visit) {
  const auto each = [&](auto&... fields) { (visit(fields), ...); };
  each(record.text, record.tokens, record.features, record.labels, record.id, record.id_is_number,
       record.weight, record.line, record.continued, record.shares, record.score, record.error,
       record.order);
}

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

struct Packer {
  void operator()(const Plain auto& value) {
    bytes.append({reinterpret_cast<const char*>(&value), sizeof value});
  }
  void operator()(const std::string& text) {
    (*this)(text.size());
    bytes.append(text);
  }
  void operator()(const LabelShare& one) {
    (*this)(one.label);
    (*this)(one.share);
  }
  template <class T>
  void operator()(const std::vector<T>& items) {
    (*this)(items.size());
    for (const T& item : items) (*this)(item);
  }

  SpillArray<char> bytes;
};

struct Unpacker {
  void operator()(Plain auto& value) {
    std::memcpy(static_cast<void*>(&value), take(sizeof value), sizeof value);
  }
  void operator()(std::string& text) {
    const size_t size = length();
    text.assign(take(size), size);
  }
  void operator()(LabelShare& one) {
    (*this)(one.label);
    (*this)(one.share);
  }
  template <class T>
  void operator()(std::vector<T>& items) {
    items.resize(length());
    for (T& item : items) (*this)(item);
  }

  size_t length() {
    size_t size = 0;
    (*this)(size);
    return size;
  }
  const char* take(size_t size) { return std::exchange(rest, rest.subspan(size)).data(); }

  std::span<const char> rest;
};

class Cache {
 public:
  explicit Cache(Source source) : source_(std::move(source)) {}

  Generator start(Reading reading, const Context& context) {
    const std::lock_guard lock(mutex_);
    if (!source_->can_reread() && !copies_.empty()) reading = copies_.begin()->first;
    if (!copies_.contains(reading)) copies_.emplace(reading, copy(reading, context));
    return [unpack = Unpacker{copies_.at(reading).items()}](Record& record) mutable {
      if (unpack.rest.empty()) return false;
      for_each_field(record, unpack);
      return true;
    };
  }

 private:
  SpillArray<char> copy(Reading reading, const Context& context) const {
    constexpr size_t kMemoryLimit = 32 * kMebibyte;
    Packer pack{SpillArray<char>(context.temp_dir, kMemoryLimit)};
    const auto stream = source_->open(reading, context);
    for (Record record; stream->next(record);) for_each_field(std::as_const(record), pack);
    return std::move(pack.bytes);
  }

  Source source_;
  std::mutex mutex_;
  std::map<Reading, SpillArray<char>> copies_;
};

}  // namespace

Source cached(Source source) {
  std::string name = source->name();
  return std::make_shared<GeneratedSource>(
      std::move(name), GeneratedSource::Passes::many,
      [cache = std::make_shared<Cache>(std::move(source))](
          Reading reading, const Context& context) { return cache->start(reading, context); });
}

}  // namespace wordkiln
