#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <array>
#include "wordkiln/fasttext/header.h"
#include "wordkiln/io/mapped_file.h"
#include "wordkiln/model/model.h"

// fastText's .bin and .ftz files, which share one layout.
namespace wordkiln {

inline constexpr int32_t kFastTextMagic = 793712314;
inline constexpr int32_t kFastTextVersion = 12;

// Our names for FastTextHeader::Kind, in its order.
inline constexpr std::array<std::string_view, 3> kFastTextKinds = {"cbow", "skipgram",
                                                                   "classifier"};

// Also true of the oldest files, which have no magic number.
bool is_fasttext_file(std::string_view bytes);

// Checks every count against the file's size, but reads no weight: the model's tables point into
// `file` and keep it alive. They may be unaligned, so read them through WeightTable.
Model read_fasttext(const MappedFile& file);

// These throw Error if the format cannot hold the model exactly.
FastTextHeader fasttext_header(const Model& model);
// Writes the file atomically. A classifier's quantised tables stay quantised.
void write_fasttext(const Model& model, const std::string& path);
// The bytes that `write_fasttext` would write. It reads only the shapes of the tables.
uint64_t fasttext_file_size(const Model& model);

}  // namespace wordkiln
