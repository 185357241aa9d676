#include "wordkiln/formats/vector_export.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/formats/npy_file.h"
#include "wordkiln/io/escape.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/parallel_writer.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/kernels/blas.h"

namespace wordkiln {
namespace {

bool lists_words_apart(VectorFormat format) {
  return format == VectorFormat::npy || format == VectorFormat::projector;
}

std::string without_suffix(const std::string& path, std::string_view suffix) {
  return path.ends_with(suffix) ? path.substr(0, path.size() - suffix.size()) : path;
}

// The words as the file will have them.
Vocabulary exported_words(const Vocabulary& words, const VectorFileSettings& options) {
  Vocabulary exported;
  for (size_t id = 0; id < words.size(); ++id) {
    const std::string word = with_spaces_as(words[id], options.space_as);
    if (!lists_words_apart(options.format) &&
        (word.empty() || std::any_of(word.begin(), word.end(), is_ascii_space))) {
      throw Error("this format cannot hold the word {}; use $space_as _ or $format npy",
                  quote(word));
    }
    if (exported.add(word) != id) {
      throw Error("two words would both become {}; choose another $space_as", quote(word));
    }
  }
  return exported;
}

std::string header_of(const WordVectors& vectors, VectorFormat format) {
  if (format == VectorFormat::npy) return npy_header(vectors.size(), vectors.dim());
  if (format == VectorFormat::glove || format == VectorFormat::projector) return "";
  return fmt::format("{} {}\n", vectors.size(), vectors.dim());
}

void append_record(std::string& out, std::string_view word, std::span<const float> vector,
                   VectorFormat format) {
  if (!lists_words_apart(format)) out.append(word) += ' ';
  if (format == VectorFormat::word2vec || format == VectorFormat::npy) {
    out.append(reinterpret_cast<const char*>(vector.data()), vector.size_bytes());
  } else {
    append_numbers(out, vector, format == VectorFormat::projector ? '\t' : ' ');
  }
  if (format != VectorFormat::npy) out += '\n';
}

Matrix<float> exported_rows(const WordVectors& vectors, size_t first, size_t count,
                            MatrixView<const float> rotation) {
  Matrix<float> rows(count, vectors.dim());
  for (size_t i = 0; i < count; ++i) vectors.copy_vector(first + i, rows.view().row(i));
  if (rotation.rows == 0) return rows;
  Matrix<float> rotated(count, vectors.dim());
  multiply(rows.view(), rotation, rotated.view());
  return rotated;
}

void write_records(const WordVectors& vectors, const Vocabulary& words,
                   const VectorFileSettings& options, OutputFile& file, const Context& context) {
  const size_t batch = divide_up(size_t{1} << 18, vectors.dim());
  write_in_parallel(
      file, words.size(), batch, context.thread_count(), [&](size_t first, size_t end) {
        context.check_stop();
        const Matrix<float> rows = exported_rows(vectors, first, end - first, options.rotation);
        std::string text;
        for (size_t i = 0; i < rows.rows(); ++i) {
          append_record(text, words[first + i], rows.view().row(i), options.format);
        }
        return text;
      });
}

void write_word_list(const Vocabulary& words, VectorFormat format, OutputFile& file) {
  const Escape escape = format == VectorFormat::projector ? append_tsv : append_printable;
  std::string lines;
  for (size_t id = 0; id < words.size(); ++id) append_listed(lines, words[id], escape);
  file.write(lines);
}

}  // namespace

std::string with_spaces_as(std::string_view word, std::string_view text) {
  std::string joined;
  for (const char& byte : word)
    joined += is_ascii_space(byte) && !text.empty() ? text : std::string_view(&byte, 1);
  return word.empty() ? std::string(text) : joined;
}

std::vector<std::string> export_paths(const std::string& path, VectorFormat format) {
  if (path == kStandardStream || !lists_words_apart(format)) return {path};
  if (format == VectorFormat::npy) return {path, npy_list_path(path)};
  const std::string stem = without_suffix(path, ".tsv");
  return {stem + "_tensor.tsv", stem + "_metadata.tsv"};
}

void write_vectors(const WordVectors& vectors, const std::string& path,
                   const VectorFileSettings& options, const Context& context) {
  if (options.format == VectorFormat::projector && vectors.dim() < 2) {
    throw Error("the projector needs two dimensions or more, and the model has one");
  }
  const Vocabulary words = exported_words(vectors.words(), options);
  const std::vector<std::string> paths = export_paths(path, options.format);
  OutputFile file(paths[0], compression_named_by(paths[0]));
  file.write(header_of(vectors, options.format));
  write_records(vectors, words, options, file, context);
  std::optional<OutputFile> list;
  if (paths.size() > 1) write_word_list(words, options.format, list.emplace(paths[1]));
  file.commit();
  if (list) list->commit();
}

}  // namespace wordkiln
