#pragma once

#include <string>
#include <string_view>

#include "wordkiln/io/escape.h"
#include "wordkiln/io/mapped_file.h"
#include "wordkiln/model/model.h"

// NumPy's file of one matrix, and the list beside it that names its rows.
namespace wordkiln {

// What comes before the rows of floats.
std::string npy_header(size_t rows, size_t cols);

// For `vectors.npy`, this is `vectors_words.txt`.
std::string npy_list_path(std::string_view path, std::string_view entries = "words");
// Appends a line of that list, which is never blank.
using Escape = void (*)(std::string& out, std::string_view text);
void append_listed(std::string& out, std::string_view name, Escape escape = append_printable);

bool is_npy_file(std::string_view bytes);
// The matrix at `path` and the words beside it, as a model of vectors. A line is a word as it
// stands: a backslash in it may be the word's own.
Model read_npy(const MappedFile& file, const std::string& path);

}  // namespace wordkiln
