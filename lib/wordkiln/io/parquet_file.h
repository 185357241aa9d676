#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/io/annotation.h"

struct ArrowArrayStream;

// The little that the library needs of Apache Arrow. It lives in a module that is loaded at the
// first Parquet file, so that other runs need no Arrow. A failure throws a std::exception.
namespace wordkiln {

// Writes some of a file's rows to another, which has its schema, metadata and compression.
class ParquetCopier {
 public:
  virtual ~ParquetCopier() = default;

  // Rows count from 0 and must ascend. The cells' texts must last until `finish`.
  virtual void add(uint64_t row, std::span<const AddedCell> cells) = 0;
  virtual void finish() = 0;
};

class ParquetFile {
 public:
  using Write = std::function<void(std::string_view)>;

  virtual ~ParquetFile() = default;

  virtual uint64_t rows() const = 0;
  // The columns, then the fields of those that are structs, as `a.b`.
  virtual const std::vector<std::string>& names() const = 0;
  // Streams a table with those names, in which all but the `wanted` columns are nulls and cost
  // nothing. Call it once. The file must outlive the stream.
  virtual void read(std::span<const size_t> wanted, ArrowArrayStream* stream) = 0;
  // The copier may be used while another thread reads.
  virtual std::unique_ptr<ParquetCopier> copier(std::span<const AddedColumn> added,
                                                Write write) const = 0;
};

}  // namespace wordkiln

// The module's entry point. The caller owns the result.
extern "C" [[gnu::visibility("default")]] wordkiln::ParquetFile* wordkiln_open_parquet(
    const char* path);
