
#include <doctest/doctest.h>
#include <xxhash.h>

#include <cmath>
#include <cstring>

#include "tests/support/arrays.h"
#include "tests/support/messages.h"
#include "tests/support/temp_dir.h"
#include "wordkiln/base/error.h"
#include "wordkiln/formats/safetensors.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/registry/load_model.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {
namespace {

const std::string kOddWord("a \xE9\0\n", 5);

Tensor table_of(size_t rows, size_t cols, float last = 0.5F) {
  Matrix<float> table(rows, cols);
  for (size_t i = 0; i < rows * cols; ++i) table[i / cols][i % cols] = static_cast<float>(i);
  if (rows * cols > 0) table[rows - 1][cols - 1] = last;
  return Tensor::of(std::move(table));
}

Model small_model() {
  Model model;
  model.options.dim = 3;
  model.words.add("oak", uint64_t{1} << 40);
  model.words.add(kOddWord, 2);
  model.labels.add("", 7);
  model.tensors[kInputTable] = table_of(2, 3);
  model.tensors["bits"] = Tensor::of(std::vector<uint8_t>{1, 0, 1});
  model.tensors["steps"] = Tensor::of(std::vector<uint64_t>{9});
  model.tensors["nothing"] = Tensor::of(std::vector<float>{});
  model.metadata["note"] = "0000000000000000 \"quoted\"";
  model.history = {{1, 0.1, {{"valid.txt", "accuracy", 1.0 / 3}}}, {2, NAN}};
  model.progress = 0.4;
  return model;
}

std::string saved_bytes(const Model& model) {
  const TempDir folder;
  save_model(model, folder.path("m.wk"));
  return read_file(folder.path("m.wk"));
}

// A safetensors file with this JSON and this many bytes of data.
std::string container(std::string json, size_t data_bytes) {
  json.resize(round_up(json.size(), 8), ' ');
  const uint64_t length = json.size();
  return std::string(reinterpret_cast<const char*>(&length), 8) + json + std::string(data_bytes, 0);
}

}  // namespace

TEST_CASE("a .wk file with a good checksum and unsound weights is refused") {
  const TempDir folder;
  Model model = small_model();
  const float marker = 12345.678F;
  for (const size_t cols : {3, 8, 21}) {
    model.tensors[kInputTable] = table_of(2, cols, marker);
    for (const float weight : {NAN, -INFINITY, 1e30F, -1e9F}) {
      std::string bytes = saved_bytes(model);
      std::memcpy(&bytes[bytes.find(reinterpret_cast<const char*>(&marker), 0, sizeof marker)],
                  &weight, sizeof weight);
      const size_t digits = bytes.find('"', bytes.find(':', bytes.find("checksum"))) + 1;
      std::fill_n(&bytes[digits], 16, '0');
      bytes.replace(digits, 16, fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size())));
      CHECK_MENTIONS(error_of([&] { load_model(folder.write("m.wk", bytes)); }),
                     weight == -1e9F ? "no error" : "not finite");
    }
  }
}

TEST_CASE("a .wk file gives back everything that was saved") {
  const TempDir folder;
  const std::string bytes = saved_bytes(small_model());
  const Model model = load_model(folder.write("m.wk", bytes));
  CHECK(model.options.dim == 3);
  CHECK(model.words.find(kOddWord) == 1);
  CHECK(model.words.counts()[0] == uint64_t{1} << 40);
  CHECK(model.labels.find("") == 0);
  CHECK(model.tensors.size() == 4);
  CHECK(numbers(model.tensor(kInputTable).matrix<float>().row(1)) == Numbers{3, 4, 0.5});
  CHECK(numbers(model.tensor("bits").list<uint8_t>()) == Numbers{1, 0, 1});
  CHECK(model.metadata == small_model().metadata);
  CHECK(model.history.at(0).validation.at(0).value == 1.0 / 3);
  CHECK(std::isnan(model.history.at(1).loss));
  CHECK(model.progress == 0.4);
  CHECK(saved_bytes(model) == bytes);
}

TEST_CASE("how a run was carried out leaves no trace in the file") {
  Model model = small_model();
  model.options.threads = 7;
  model.options.output = "elsewhere.wk";
  model.options.resume = true;
  model.options.checkpoint_every.epochs = 1;
  model.options.temp_dir = "scratch";
  CHECK(saved_bytes(model) == saved_bytes(small_model()));
}

TEST_CASE("a model cut anywhere, made longer or with any byte changed is refused") {
  const TempDir folder;
  const std::string bytes = saved_bytes(small_model());
  Random random(1);
  for (size_t at = 0; at < bytes.size(); ++at) {
    CAPTURE(at);
    std::string changed = bytes;
    changed[at] = static_cast<char>(changed[at] ^ (1 << random.below(8)));
    CHECK_ERROR(load_model(folder.write("bad.wk", changed)), "bad.wk");
    CHECK_ERROR(load_model(folder.write("bad.wk", bytes.substr(0, at))), "bad.wk");
  }
  CHECK_ERROR(load_model(folder.write("bad.wk", bytes + " ")), "1 bytes too many");
}

TEST_CASE("weights that are not finite are never written") {
  const TempDir folder;
  const std::string path = folder.write("m.wk", "the old model");
  Model model = small_model();
  for (const float weight : {NAN, INFINITY, -INFINITY}) {
    model.tensors[kOutputTable] = table_of(2, 3, weight);
    CHECK_ERROR(save_model(model, path), "not finite");
  }
  CHECK(read_file(path) == "the old model");
}

TEST_CASE("a table that does not fit the words is an error, though its checksum holds") {
  const TempDir folder;
  Model model = small_model();
  for (const Tensor& table : {table_of(1, 3), table_of(2, 0), Tensor::of(std::vector<float>(6))}) {
    model.tensors[kInputTable] = table;
    const Model loaded = load_model(folder.write("m.wk", saved_bytes(model)));
    CHECK_ERROR(WordVectors{loaded}, "damaged");
  }
}

TEST_CASE("safetensors headers that lie are refused") {
  const auto read = [](const std::string& type, const std::string& shape,
                       const std::string& offsets) {
    const std::string json = fmt::format(R"({{"t":{{"dtype":"{}","shape":{},"data_offsets":{}}}}})",
                                         type, shape, offsets);
    return read_safetensors(container(json, 8), nullptr).size();
  };
  CHECK(read("F32", "[1,2]", "[0,8]") == 1);
  CHECK_ERROR(read("F32", "[2,2]", "[0,8]"), "shape");
  CHECK_ERROR(read("F32", "[4611686018427387906]", "[0,8]"), "shape");
  CHECK_ERROR(read("F32", "[-2]", "[0,8]"), "not valid");
  CHECK_ERROR(read("F32", "[1]", "[4,8]"), "gap");
  CHECK_ERROR(read("F32", "[1]", "[1,5]"), "aligned");
  CHECK_ERROR(read("F32", "[4]", "[0,16]"), "cut short by 8");
  CHECK_ERROR(read("C64", "[1]", "[0,8]"), "unknown type");
  CHECK_ERROR(read("F32", std::string(100'000, '['), "[0,8]"), "not valid");
}

}  // namespace wordkiln
