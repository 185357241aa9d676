#include "wordkiln/data/source.h"

#include <doctest/doctest.h>

#include <cerrno>
#include <cmath>

#include "tests/support/messages.h"
#include "tests/support/temp_dir.h"
#include "wordkiln/data/arrow_abi.h"
#include "wordkiln/io/limits.h"

namespace wordkiln {
namespace {

std::string show(const Source& source, Reading reading = Reading::labelled,
                 const Context& context = {}) {
  std::string text;
  const auto stream = source->open(reading, context);
  for (Record record; stream->next(record);) {
    text += record.text;
    for (const std::string& token : record.tokens) text += "<" + token + ">";
    for (const auto [id, value] : record.features) text += fmt::format(" {}:{}", id, value);
    for (const std::string& label : record.labels) text += " #" + label;
    if (!record.id.empty()) text += " @" + record.id;
    if (record.weight != 1) text += fmt::format(" *{}", record.weight);
    text += record.continued ? "+" : "|";
  }
  return text;
}

// An Arrow column and its buffers, laid out by hand.
struct Column {
  template <class T>
  Column& buffer(const std::vector<T>& values) {
    bytes.emplace_back(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    return *this;
  }
  Column& text(const std::string& characters) {
    bytes.push_back(characters);
    return *this;
  }

  void link() {
    for (const std::string& held : bytes) buffers.push_back(held.empty() ? nullptr : held.data());
    for (Column& child : children) {
      child.link();
      schemas.push_back(&child.schema);
      arrays.push_back(&child.array);
    }
    const int64_t count = is_dictionary ? 0 : std::ssize(children);
    schema = {
        format, name, nullptr, 0, count, schemas.data(), is_dictionary ? schemas[0] : nullptr};
    array = {length,        -1,
             offset,        std::ssize(buffers),
             count,         buffers.data(),
             arrays.data(), is_dictionary ? arrays[0] : nullptr};
  }

  const char* name;
  const char* format;
  int64_t length;
  std::vector<std::string> bytes{""};  // the first is the validity bitmap
  std::vector<Column> children;
  bool is_dictionary = false;
  int64_t offset = 0;

  std::vector<const void*> buffers;
  std::vector<ArrowSchema*> schemas;
  std::vector<ArrowArray*> arrays;
  ArrowSchema schema{};
  ArrowArray array{};
};

Column strings(const char* name, const std::vector<std::string>& values) {
  std::vector<int32_t> offsets{0};
  std::string all;
  for (const std::string& value : values) offsets.push_back((all += value).size());
  return Column{name, "u", std::ssize(values)}.buffer(offsets).text(all);
}

// Gives its column twice, and then ends or fails. It counts what is not yet released.
struct Producer {
  explicit Producer(Column made, bool should_fail = false)
      : column(std::move(made)), fails(should_fail) {
    column.link();
  }

  template <class Struct>
  static void lend(Struct& lent, ArrowArrayStream* stream) {
    lent.private_data = stream->private_data;
    ++of(stream).unreleased;
    lent.release = [](Struct* given) {
      --of(given).unreleased;
      given->release = nullptr;
    };
  }
  static Producer& of(auto* lent) { return *static_cast<Producer*>(lent->private_data); }

  Source source(InputOptions options = {}) {
    ArrowArrayStream stream{[](ArrowArrayStream* self, ArrowSchema* out) {
                              lend(*out = of(self).column.schema, self);
                              return 0;
                            },
                            [](ArrowArrayStream* self, ArrowArray* out) {
                              *out = of(self).column.array;
                              if (of(self).batches++ >= 2) return of(self).fails ? EIO : 0;
                              lend(*out, self);
                              return 0;
                            },
                            [](ArrowArrayStream*) { return "the shard is cut"; }, nullptr, this};
    lend(stream, &stream);
    return from_arrow(&stream, std::move(options));
  }

  Column column;
  bool fails;
  int batches = 0;
  int unreleased = 0;
};

// One batch's records.
std::string read_table(std::vector<Column> columns, InputOptions options = {}, int64_t offset = 0,
                       Reading reading = Reading::labelled) {
  const int64_t rows = columns[0].length - offset;
  Producer producer({.name = "",
                     .format = "+s",
                     .length = rows,
                     .children = std::move(columns),
                     .offset = offset});
  const std::string text = show(producer.source(std::move(options)), reading);
  CHECK(producer.unreleased == 0);
  CHECK(text.substr(0, text.size() / 2) == text.substr(text.size() / 2));
  return text.substr(0, text.size() / 2);
}

}  // namespace

TEST_CASE("a source that is read once says so, and its cached copy keeps every field") {
  const Source whole = from_records(
      {{.text = "oak", .labels = {"a", "b"}, .id = "7", .weight = 2, .continued = true},
       {.tokens = {"x y", ""}},
       {.features = {{3, 0.5}}},
       {}});
  const Context context;
  const auto once = [&] {
    return from_generator([stream = std::shared_ptr(whole->open(Reading::labelled, context))](
                              Record& record) { return stream->next(record); });
  };
  const Source copy = cached(once());
  for (int pass = 0; pass < 2; ++pass) CHECK(show(copy) == "oak #a #b @7 *2+<x y><>| 3:0.5||");
  const Source spent = once();
  show(spent);
  CHECK_MENTIONS(error_of([&] { show(spent); }), "only once");
}

TEST_CASE("a split gives each record to one part, and keeps a long line's pieces together") {
  std::vector<Record> records(2000, {.text = "x"});
  for (size_t i = 0; i < records.size(); i += 2) records[i].continued = true;
  const auto [kept, held_out] = split(from_records(records), 0.2);
  const std::string held = show(held_out);
  CHECK(held.size() + show(kept).size() == 4000);
  CHECK(std::abs(std::ssize(held) - 800) < 150);
  CHECK(held.find("|x|") == std::string::npos);
  CHECK(held.find("+x+") == std::string::npos);
}

TEST_CASE("records from code are checked") {
  const auto problem = [](const Record& record, Reading reading = Reading::labelled) {
    return error_of([&] { show(from_records({{}, record}), reading); });
  };
  CHECK_MENTIONS(problem({.weight = NAN}), "the input:2: the weight");
  CHECK_MENTIONS(problem({.weight = -1}), "the weight");
  CHECK_MENTIONS(problem({.features = {{1, INFINITY}}}), "not a number");
  CHECK_MENTIONS(problem({.features = {{1, 1}}}, Reading::corpus), "has no words");
}

TEST_CASE("an Arrow table's columns are chosen and read as a file's are") {
  Column texts = strings("text", {"oak\nelm", "unseen", "sail"});
  texts.bytes[0] = "\x05";
  const Column numbers = Column{"label", "l", 3}.buffer<int64_t>({-1, 2, 3});
  CHECK(read_table({texts, numbers}) == "oak elm #-1| #2|sail #3|");
  CHECK(read_table({texts, numbers}, {}, 2) == "sail #3|");
  CHECK(read_table({texts, numbers}, {.id_field = "label"}, 2, Reading::queries) == "sail @3|");

  const Column coded =
      Column{"topic", "c", 3, {""}, {strings("", {"a|b", "c"})}, true}.buffer<int8_t>({1, 0, 1});
  const Column weights = Column{"w", "g", 3}.buffer<double>({0.5, NAN, 2});
  CHECK(read_table({texts, coded, weights}, {.weight_field = "w", .label_separator = "|"}) ==
        "oak elm #c *0.5| #a #b|sail #c *2|");

  const Column lists =
      Column{"tokens", "+L", 3, {""}, {strings("", {"x y", "z", "q"})}}.buffer<int64_t>(
          {0, 2, 2, 3});
  const Column flags = Column{"spam", "b", 3}.text("\x06");
  CHECK(read_table({lists, flags}, {.label_field = "spam"}) == "<x y><z> #false| #true|<q> #true|");
  CHECK(read_table({lists, flags}, {.label_columns = {"spam"}}) == "<x y><z>| #spam|<q> #spam|");
  CHECK(read_table({texts, lists}, {.label_field = "tokens"}) == "oak elm #x y #z||sail #q|");

  const Column views = Column{"text", "vu", 2}
                           .buffer<int32_t>({3, 0x6B616F, 0, 0, 13, 0, 0, 2})
                           .text("..thirteen long")
                           .buffer<int64_t>({15});
  CHECK(read_table({views}, {}, 0, Reading::corpus) == "oak|thirteen long|");
  Producer bare(strings("", {"oak"}));
  CHECK(show(bare.source(), Reading::corpus) == "oak|oak|");
}

TEST_CASE("an Arrow stream that cannot be read is an error, and is released") {
  const Column texts = strings("text", {"a", "b"});
  const Column weights = Column{"w", "i", 2}.buffer<int32_t>({1, -1});
  CHECK_MENTIONS(error_of([&] {
                   read_table({texts, {"label", "+us:0", 2}});
                 }),
                 "the column 'label' has the Arrow type '+us:0'");
  CHECK_MENTIONS(error_of([&] { read_table({texts}, {.label_field = "tag"}); }),
                 "no field is named 'tag'");
  InputOptions options{.label_field = "text", .weight_field = "w"};
  options.text_field = {"text"};
  CHECK_MENTIONS(error_of([&] {
                   read_table({texts, weights}, options);
                 }),
                 "the table:2: the weight '-1'");
  options.bad_records = BadRecords::skip;
  CHECK(read_table({texts, weights}, options) == "a #a|");

  Producer cut(texts, true);
  CHECK_MENTIONS(error_of([&] { show(cut.source(), Reading::corpus); }), "the shard is cut");
  CHECK(cut.unreleased == 0);
}

TEST_CASE(
    "a cached file is read again for another purpose, and keeps what is wrong with a record") {
  const TempDir dir;
  const Source table = cached(from_files({dir.write("a.csv", "text,label\noak,tree\n")}));
  CHECK(show(table, Reading::corpus) == "oak|");
  CHECK(show(table) == "oak #tree|");

  const Source bad =
      cached(from_files({dir.write("b.txt", "caf\xE9\n")}, {.bad_records = BadRecords::reply}));
  const Context context;
  Record record;
  REQUIRE(bad->open(Reading::queries, context)->next(record));
  CHECK_MENTIONS(record.error, "UTF-8");
}

TEST_CASE("a long line whose last piece is skipped still ends") {
  const TempDir dir;
  std::string line;
  while (line.size() < 3 * kMebibyte / 2) line += "oak ";
  const std::string path = dir.write("a.txt", line + "\xE9\nelm\n");
  CHECK(show(from_files({path}, {.bad_records = BadRecords::skip}), Reading::corpus)
            .ends_with("+|elm|"));
}

TEST_CASE("a wrapped list's key may stand before the name of any field") {
  const TempDir dir;
  const std::string path =
      dir.write("a.json", R"({"data":[{"user":1,"item":"a"},{"user":1,"item":"b"}]})");
  CHECK(show(from_files({path}, {.text_field = {"data.item"}, .group_by = "data.user"}),
             Reading::corpus) == "<a><b> @1|");
  const std::string flags = dir.write("b.json", R"({"data":[{"text":"oak","a":0,"b":1}]})");
  CHECK(show(from_files({flags}, {.label_columns = {"data.a,data.b"}})) == "oak #b|");
}

}  // namespace wordkiln
