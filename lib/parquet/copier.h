#pragma once

#include <arrow/memory_pool.h>
#include <parquet/file_reader.h>

#include "wordkiln/io/parquet_file.h"

namespace wordkiln {

// It takes over the nodes of the reader's schema, so it needs a reader of its own.
std::unique_ptr<ParquetCopier> make_copier(std::unique_ptr<parquet::ParquetFileReader> reader,
                                           std::span<const AddedColumn> added,
                                           ParquetFile::Write write);

// Arrow's default pool holds on to what is freed.
inline arrow::MemoryPool* memory_pool() { return arrow::system_memory_pool(); }

}  // namespace wordkiln
