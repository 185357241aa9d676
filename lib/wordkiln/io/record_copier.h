#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "wordkiln/io/decoder.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln {

// Writes some of a file's records to others exactly as they were, in any encoding, or with
// something inserted. Each output has the input's preamble and compression.
class RecordCopier {
 public:
  // A record's bytes as they are in the file.
  struct Copy {
    std::string bytes;
    size_t gap = 0;  // where an insertion goes
  };

  // The reader's lines must keep their original bytes.
  RecordCopier(const RecordReader& reader, std::span<const std::string> outputs,
               std::string encoding);

  // Writes the preamble, with each output's insertion at that offset of it. Call it before reading.
  void start(std::span<const std::string> insertions, size_t offset);
  // Copies the record that was just read, with a gap at that offset of its raw text.
  void copy_last(size_t offset, Copy& copy);
  // It may run while another thread reads.
  void write(size_t output, const Copy& copy, const std::string& insertion);
  // With `end_line`, a last record that lacks a line ending gets one, since more will follow.
  void commit(size_t output, bool end_line);

 private:
  struct Output {
    Output(const std::string& path, Compression compression) : file(path, compression) {}

    void write_text(const std::string& text);
    void write_copy(const Copy& copy, const std::string& insertion);

    OutputFile file;
    std::optional<TextEncoder> encoder;
    std::string newline = "\n";
    bool has_written = false;
    bool is_inside_line = false;
  };

  const RecordReader& reader_;
  std::deque<Output> outputs_;
  std::string encoding_;
  std::optional<TextEncoder> measurer_;  // an encoder for the thread that reads
};

}  // namespace wordkiln
