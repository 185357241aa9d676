#include "wordkiln/data/arrow_rows.h"

#include <system_error>

#include "wordkiln/base/error.h"

namespace wordkiln {

ArrowRows::ArrowRows(ArrowArrayStream& stream, std::string name) : name_(std::move(name)) {
  static_cast<ArrowArrayStream&>(stream_) = stream;
  stream.release = nullptr;
}

void ArrowRows::start() {
  check(stream_.get_schema(&stream_, &schema_));
  is_table_ = std::string_view(schema_.format) == "+s";
  if (!is_table_) names_ = {"text"};
  for (int64_t i = 0; is_table_ && i < schema_.n_children; ++i)
    names_.emplace_back(schema_of(i).name != nullptr ? schema_of(i).name : "");
}

bool ArrowRows::advance() {
  for (++row_; row_ >= batch_.length; row_ = 0) {
    batch_.reset();
    check(stream_.get_next(&stream_, &batch_));
    if (batch_.release == nullptr) return false;
  }
  ++number_;
  return true;
}

void ArrowRows::append_items(size_t field, std::vector<std::string>& items) {
  const ArrowColumn list = column(field);
  for (auto [at, end] = list.extent(place()); at < end; ++at)
    items.emplace_back(list.items().text(at, scratch_));
}

void ArrowRows::check(int status) {
  if (status == 0) return;
  const char* cause = stream_.get_last_error(&stream_);
  throw Error("{} cannot be read: {}", name_,
              cause != nullptr ? printable(cause) : std::generic_category().message(status));
}

}  // namespace wordkiln
