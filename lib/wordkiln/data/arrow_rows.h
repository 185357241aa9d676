#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/data/arrow_column.h"

namespace wordkiln {

// Walks the rows of an Arrow C stream. A stream of plain values is a table with the column `text`.
class ArrowRows {
 public:
  // Takes the stream over. `name` is for messages.
  ArrowRows(ArrowArrayStream& stream, std::string name);

  // Reads the schema. Call it first.
  void start();
  const std::string& name() const { return name_; }
  const std::vector<std::string>& names() const { return names_; }
  const ArrowSchema& schema_of(size_t field) const {
    return *(is_table_ ? schema_.children[field] : &schema_);
  }

  // Moves to the next row, or returns false.
  bool advance();
  // From 1.
  uint64_t number() const { return number_; }
  bool is_null() const { return ArrowColumn(schema_, batch_).is_null(row_); }
  ArrowColumn column(size_t field) const {
    return {schema_of(field), *(is_table_ ? batch_.children[field] : &batch_)};
  }
  // The row's place in its columns. A table's offset adds to theirs.
  int64_t place() const { return is_table_ ? batch_.offset + row_ : row_; }
  // It lasts until the next call.
  std::string_view cell(size_t field) { return column(field).text(place(), scratch_); }
  void append_items(size_t field, std::vector<std::string>& items);

 private:
  template <class Struct>
  struct Owned : Struct {
    Owned() : Struct{} {}
    Owned(const Owned&) = delete;
    ~Owned() { reset(); }

    void reset() {
      if (this->release != nullptr) this->release(this);
    }
  };

  void check(int status);

  std::string name_;
  Owned<ArrowArrayStream> stream_;
  Owned<ArrowSchema> schema_;
  Owned<ArrowArray> batch_;
  bool is_table_ = false;
  std::vector<std::string> names_;
  int64_t row_ = 0;  // in the batch
  uint64_t number_ = 0;
  std::string scratch_;
};

}  // namespace wordkiln
