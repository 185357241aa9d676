#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <numeric>

#include "tests/support/messages.h"
#include "tests/support/temp_dir.h"
#include "wordkiln/base/random.h"
#include "wordkiln/io/escape.h"
#include "wordkiln/io/line_reader.h"
#include "wordkiln/io/mapped_file.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_reader.h"
#include "wordkiln/io/spill_array.h"

namespace wordkiln {
namespace {

using namespace std::string_literals;
using Strings = std::vector<std::string>;

constexpr Compression kCompressions[] = {Compression::gzip, Compression::zstd, Compression::xz,
                                         Compression::bzip2};

Strings lines_of(std::string_view bytes, const InputOptions& options = {},
                 Warnings* heard = nullptr) {
  const TempDir dir;
  Progress silent;
  LineReader reader(dir.write("file", bytes), options, heard != nullptr ? *heard : silent);
  Strings lines;
  for (std::string_view line; reader.next(line);) lines.emplace_back(line);
  return lines;
}

std::string refusal_of(std::string_view bytes, const InputOptions& options = {}) {
  return error_of([&] { lines_of(bytes, options); });
}

std::string compress(std::string_view bytes, Compression compression) {
  const TempDir dir;
  OutputFile file(dir.path("file"), compression);
  file.write(bytes);
  file.commit();
  return read_file(dir.path("file"));
}

class Pipe {
 public:
  Pipe() {
    int ends[2] = {};
    REQUIRE(pipe(ends) == 0);
    read_end_ = Descriptor(ends[0]);
    write_end_ = Descriptor(ends[1]);
  }
  std::string path() const { return "/dev/fd/" + std::to_string(read_end_.number()); }
  void send(std::string_view bytes) const {
    REQUIRE(write(write_end_.number(), bytes.data(), bytes.size()) == std::ssize(bytes));
  }
  void close() { write_end_ = {}; }

 private:
  Descriptor read_end_;
  Descriptor write_end_;
};

TEST_CASE("every line ending and a BOM give the same lines") {
  for (const char* bytes : {"a\n\nb c\n", "a\r\n\r\nb c\r\n", "a\r\rb c\r", "a\n\nb c",
                            "a\r\n\rb c\n", "\uFEFFa\n\n\uFEFFb c\n"}) {
    CHECK(lines_of(bytes) == Strings{"a", "", "b c"});
  }
  CHECK(lines_of("").empty());
  CHECK(lines_of("\uFEFF").empty());
}

TEST_CASE("lines and characters survive the borders of buffers") {
  Random random(1);
  Strings lines(150'000);
  std::string bytes;
  std::string latin1;
  for (std::string& line : lines) {
    const size_t size = random.below(20'000) == 0 ? 100'000 : 1 + random.below(3);
    for (size_t i = 0; i < size; ++i) line += "é";
    const char* ending = random.below(4) == 0 ? "\r" : "\r\n";
    bytes += line + ending;
    latin1 += std::string(size, '\xE9') + ending;
  }
  CHECK(lines_of(bytes) == lines);
  CHECK(lines_of(latin1, {.encoding = "LATIN1"}) == lines);
}

TEST_CASE("another encoding is refused with its line until it is named") {
  CHECK_MENTIONS(refusal_of("ok\ncaf\xE9 ok\n"), "file:2: this is not UTF-8");
  CHECK_MENTIONS(refusal_of("caf\xE9 ok\n"), "--encoding");
  CHECK(lines_of("caf\xE9 ok\n", {.encoding = "windows-1252"}) == Strings{"café ok"});
  CHECK(lines_of("caf\xE9\rok\n", {.encoding = "bytes"}) == Strings{"caf\xE9\rok"});

  const std::string utf16 = "\xFF\xFEh\0\xE9\0\r\0\n\0x\0"s;
  CHECK_MENTIONS(refusal_of(utf16), "file:1: this is not UTF-8; pass --encoding UTF-16");
  CHECK_MENTIONS(refusal_of(utf16.substr(2)), "--encoding");
  CHECK(lines_of(utf16, {.encoding = "UTF-16"}) == Strings{"hé", "x"});
  CHECK(lines_of(utf16, {.encoding = "UTF-16LE"}) == Strings{"hé", "x"});
  CHECK_MENTIONS(refusal_of(utf16 + "y", {.encoding = "UTF-16"}), "file:2: this is not UTF-16");
  CHECK_THROWS_AS(lines_of("a", {.encoding = "klingon"}), UsageError);
}

TEST_CASE("skipped lines are counted and reported") {
  Warnings heard;
  CHECK(lines_of("a first line\n\xE9\nb\nx\0y\nc"s, {.bad_records = BadRecords::skip}, &heard) ==
        Strings{"a first line", "b", "c"});
  CHECK_MENTIONS(heard.text, "skipped 2 bad records, the first on line 2");
}

TEST_CASE("what is not text is refused even when bad records are skipped") {
  Random random(2);
  std::string vectors = "2 100\nthe ";
  for (int i = 0; i < 400; ++i) vectors += static_cast<char>(random.next());
  for (const std::string& bytes : {"%PDF-1.7\n1 0 obj\n"s, "PK\3\4\x14"s, "PAR1\x15\4"s,
                                   "\x80\1\0\0\0\0\0\0{\"__metadata__\""s, vectors}) {
    CHECK_MENTIONS(refusal_of(bytes, {.bad_records = BadRecords::skip}), "not text");
  }
  CHECK(lines_of("PAR1 is a gene\nBZh9 is not\n").size() == 2);
}

TEST_CASE("compressed files read as plain ones, and a cut one is an error") {
  for (const Compression compression : kCompressions) {
    CAPTURE(static_cast<int>(compression));
    const std::string member = compress("oak elm\nash\n", compression);
    CHECK(compression_of(member) == compression);
    CHECK(lines_of(member + member) == Strings{"oak elm", "ash", "oak elm", "ash"});
    CHECK(lines_of(compress("", compression)).empty());
    for (size_t size = 10; size < 2 * member.size(); ++size) {
      CAPTURE(size);
      if (size != member.size()) {
        CHECK_MENTIONS(refusal_of((member + member).substr(0, size)), "truncated");
      }
    }
  }
}

TEST_CASE("a changed byte in a compressed file never changes its text unnoticed") {
  const std::string text = "oak elm ash birch\n";
  // libarchive writes zstd without its optional checksum.
  for (const Compression compression : {Compression::gzip, Compression::xz, Compression::bzip2}) {
    const std::string member = compress(text, compression);
    for (size_t at = 10; at < member.size(); ++at) {
      CAPTURE(static_cast<int>(compression));
      CAPTURE(at);
      std::string changed = member;
      changed[at] ^= 4;
      Strings lines;
      try {
        lines = lines_of(changed);
      } catch (const Error&) {
        continue;
      }
      CHECK(lines == lines_of(text));
    }
  }
}

TEST_CASE("a pipe that is held open delivers each line as it arrives") {
  Pipe pipe;
  Progress silent;
  pipe.send("a\r");
  LineReader reader(pipe.path(), {}, silent);
  std::string_view line;
  CHECK((reader.next(line) && line == "a"));
  CHECK(reader.idle());
  pipe.send("\nb\nunfinished");
  CHECK((reader.next(line) && line == "b"));
  CHECK(reader.idle());
  pipe.close();
  CHECK(!reader.idle());
  CHECK((reader.next(line) && line == "unfinished"));
  CHECK(!reader.next(line));
}

TEST_CASE("a pipe that is held open delivers its first record in every format") {
  for (const char* bytes : {"{\"body\":\"hi\"}\n\n", "id;body\r\n1;hi\r\n\r\n"}) {
    const Pipe pipe;
    Progress silent;
    pipe.send(bytes);
    RecordReader reader(pipe.path(), {.text_field = {"body"}}, Reading::queries, silent);
    Record record;
    CHECK((reader.next(record) && record.text == "hi"));
    CHECK(reader.idle());
  }
}

TEST_CASE("a wait for a pipe ends when the work is cancelled") {
  struct Cancelled final : Progress {
    bool stop_requested() const override { return true; }
  } cancelled;
  const Pipe pipe;
  CHECK_THROWS_AS(LineReader(pipe.path(), {}, cancelled), Interrupted);
}

TEST_CASE("a mapped file holds the bytes of a plain file, a compressed one or a pipe") {
  const TempDir dir;
  const std::string bytes = "\0\1binary\r\n"s + std::string(3'000'000, 'x');
  CHECK(MappedFile(dir.write("plain", bytes)).bytes() == bytes);
  CHECK(MappedFile(dir.write("packed", compress(bytes, Compression::zstd))).bytes() == bytes);
  CHECK(MappedFile(dir.write("empty", "")).bytes().empty());
  Pipe pipe;
  pipe.send("piped");
  pipe.close();
  CHECK(MappedFile(pipe.path()).bytes() == "piped");
  CHECK_MENTIONS(error_of([&] { return MappedFile(dir.path()); }), "is a directory");
}

TEST_CASE("a directory stands for its visible files in sorted order") {
  const TempDir dir;
  for (const char* name : {"b", "a/z", ".git/config", ".DS_Store", "c"}) dir.write(name, "x");
  CHECK(expand_inputs(Strings{"-", dir.path()}) ==
        Strings{"-", dir.path("a/z"), dir.path("b"), dir.path("c")});
  CHECK_MENTIONS(error_of([&] { expand_inputs(Strings{dir.path("gone")}); }), "No such file");
}

TEST_CASE("an output appears only at its commit, and keeps a link and the old permissions") {
  const TempDir dir;
  const std::string path = dir.write("model", "old");
  REQUIRE(chmod(path.c_str(), 0600) == 0);
  REQUIRE(symlink("model", dir.path("link").c_str()) == 0);
  OutputFile(path).write(std::string(kMebibyte, 'x'));
  CHECK(read_file(path) == "old");

  OutputFile file(dir.path("link"));
  file.write("new");
  file.commit();
  CHECK(read_file(path) == "new");
  CHECK(dir.names() == Strings{"link", "model"});
  struct stat status {};
  CHECK((stat(path.c_str(), &status) == 0 && (status.st_mode & 0777) == 0600));
}

TEST_CASE("a write that fails leaves the old file whole") {
  const TempDir dir;
  const std::string path = dir.write("model", "old");
  Random random(3);
  std::vector<uint64_t> noise(100'000);
  for (uint64_t& item : noise) item = random.next();

  rlimit old{};
  getrlimit(RLIMIT_FSIZE, &old);
  const auto old_handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const Compression compression : {Compression::none, Compression::gzip}) {
    const rlimit small{1000, old.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    const std::string message = error_of([&] {
      OutputFile file(path, compression);
      file.write_items(std::span(noise));
      file.commit();
    });
    setrlimit(RLIMIT_FSIZE, &old);
    CHECK_MENTIONS(message, "model: cannot write: File too large");
  }
  std::signal(SIGXFSZ, old_handler);
  CHECK(read_file(path) == "old");
  CHECK(dir.names() == Strings{"model"});
}

TEST_CASE("an output is checked before the work") {
  const TempDir dir;
  const std::string input = dir.write("in/corpus", "x");
  CHECK_THROWS_AS(check_output(dir.path("in/../in/corpus"), Strings{input}), UsageError);
  CHECK_THROWS_AS(check_output(input, Strings{dir.path("in")}), UsageError);
  CHECK_MENTIONS(error_of([&] { check_output(dir.path("no/model"), {}); }), "create its directory");
  CHECK_MENTIONS(error_of([&] { check_output(dir.path("in"), {}); }), "is a directory");
  check_output(dir.path("model"), Strings{input});
  CHECK(dir.names() == Strings{"in"});
}

TEST_CASE("an array spills to a file without a name, and keeps its items") {
  const TempDir dir;
  std::vector<uint32_t> expected(300'000);
  std::iota(expected.begin(), expected.end(), 0);
  SpillArray<uint32_t> array(dir.path(), 200'000);
  array.append(std::span(expected).first(1000));
  CHECK(!array.spilled());
  for (const uint32_t item : std::span(expected).subspan(1000)) array.push_back(item);
  CHECK(array.spilled());
  CHECK(dir.names().empty());
  array.truncate(50'000);
  array.append(std::span(expected).subspan(50'000));
  CHECK(std::vector(array.items().begin(), array.items().end()) == expected);

  SpillArray<uint32_t> homeless(dir.path("gone"), 0);
  CHECK_MENTIONS(error_of([&] { homeless.push_back(1); }), "--temp-dir");
}

TEST_CASE("a user's text stays text in TSV and CSV") {
  const auto escaped = [](auto append, std::string_view text) {
    std::string out;
    append(out, text);
    return out;
  };
  const auto csv = [](std::string& out, std::string_view text) { append_csv(out, text); };
  CHECK(escaped(append_tsv, "é\tb\n\x1B[0m") == "é\\tb\\n\\x1B[0m");
  CHECK(escaped(csv, "garden tools") == "garden tools");
  CHECK(escaped(csv, "a,\"b\"\nc") == "\"a,\"\"b\"\"\nc\"");
  CHECK(escaped(csv, "=1+1") == "'=1+1");
  CHECK(escaped(csv, " @x") == "\"' @x\"");
  CHECK(escaped(csv, "-1") == "-1");
}

TEST_CASE("a compressed stream that is not committed does not pass for whole") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  OutputFile(fmt::format("/proc/self/fd/{}", ends[1]), Compression::gzip).write("a line\n");
  close(ends[1]);
  constexpr size_t kSmallestGzip = 20;
  std::array<char, kSmallestGzip> bytes{};
  CHECK(read(ends[0], bytes.data(), bytes.size()) < std::ssize(bytes));
  close(ends[0]);
}

}  // namespace
}  // namespace wordkiln
