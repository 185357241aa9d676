#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "wordkiln/io/decoder.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln {

// Writes some of a file's records to another exactly as they were, in any encoding,
// or with something inserted. The output has the input's preamble and compression.
class RecordCopier {
 public:
  // A record's bytes as they are in the file.
  struct Copy {
    std::string bytes;
    size_t gap = 0;  // where an insertion goes
  };

  // The reader's lines must keep their original bytes.
  RecordCopier(const RecordReader& reader, const std::string& output, std::string encoding);

  // Writes the preamble, with `insertion` at that offset of it. Call it before reading.
  void start(std::string_view insertion, size_t offset);
  // Copies the record that was just read, with a gap at that offset of its raw text.
  void copy_last(size_t offset, Copy& copy);
  // It may run while another thread reads.
  void write(const Copy& copy, const std::string& insertion);
  // With `end_line`, a last record that lacks a line ending gets one, since more will follow.
  void commit(bool end_line);

 private:
  void write_text(const std::string& text);
  void write_copy(const Copy& copy, const std::string& insertion);

  const RecordReader& reader_;
  OutputFile output_;
  std::string encoding_;
  std::optional<TextEncoder> measurer_;  // an encoder for the thread that reads
  std::optional<TextEncoder> encoder_;
  std::string newline_ = "\n";
  bool has_written_ = false;
  bool is_inside_line_ = false;
};

}  // namespace wordkiln
