#include <doctest/doctest.h>

#include "tests/support/messages.h"
#include "tests/support/temp_dir.h"
#include "wordkiln/base/random.h"
#include "wordkiln/io/limits.h"
#include "wordkiln/io/line_reader.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln {
namespace {

struct File {
  std::string name;
  std::string bytes;
  InputOptions options;
  Reading reading = Reading::labelled;
};

std::string show(const Record& record) {
  std::string text = record.id.empty() ? "" : "#" + record.id + " ";
  for (const std::string& label : record.labels) text += "<" + label + ">";
  text += record.text;
  for (const std::string& token : record.tokens) text += "[" + token + "]";
  for (const auto [id, value] : record.features) text += fmt::format("({}:{})", id, value);
  if (record.weight != 1) text += fmt::format("*{}", record.weight);
  return text + "|";
}

// The file's records and then its warnings, or else its error.
std::string read(const File& file) {
  const TempDir dir;
  Warnings heard;
  std::string text;
  try {
    RecordReader reader(dir.write(file.name, file.bytes), file.options, file.reading, heard);
    for (Record record; reader.next(record);) text += show(record);
    text += heard.text;
  } catch (const Error& error) {
    text = error.message(key_as_flag);
  }
  const std::string folder = dir.path("");
  if (const size_t at = text.find(folder); at != std::string::npos) text.erase(at, folder.size());
  return text;
}

const InputOptions kSkip{.bad_records = BadRecords::skip};

TEST_CASE("labels are taken out of a line of text, wherever they are") {
  const std::string bytes = "__label__a late x__label__y __label__b parcel __label__a \n\nnone\n";
  CHECK(read({"a.txt", bytes}) == "<a><b>late x__label__y parcel|none|");
  CHECK(read({"a.csv", bytes}) == "<a><b>late x__label__y parcel|none|");
  CHECK(read({"a.txt", bytes, {}, Reading::queries}) == "late x__label__y parcel||none|");
  CHECK(read({"a.txt", "__label__a\u00a0__label__b\u3000hi"}) == "<a><b>hi|");
  CHECK(read({"a.txt", "oak __label__x\n \n", {}, Reading::corpus}) == "oak __label__x|");
}

TEST_CASE("a table reads the same however it was saved") {
  for (const char* bytes : {
           "text,label\n\"my parcel is late, again\",post\nhi,other\nlost it,post\n",
           "\uFEFFText ;LABEL\r\nmy parcel is late, again;post\r\nhi;other\r\nlost it;post",
           "label\ttext\npost\tmy parcel is late, again\nother\thi\npost\tlost it\n",
           "sep=|\ntext|label\nmy parcel is late, again|post\nhi|other\nlost it|post\n",
           "Tickets, March\n\n;\ntext;label\n\"my parcel is\r\nlate, again\";post\n;\nhi;other\n"
           "text;label\nlost it;post\n",
           ",text,label,,\n0,\"my parcel is late, again\",post,,\n1,hi,other,,\n2,lost it,post\n",
           "Export,,\nid,body,queue\n1, \"my parcel is late, again\" ,post\n2,hi,other\n3,lost "
           "it,post\n",
           "\"my parcel is late, again\",post\nhi,other\nlost it,post\n",
           "Tickets\npost\tmy parcel is late, again\nother\thi\npost\tlost it\n",
       }) {
    for (const char* name : {"a.csv", "unnamed"}) {
      CAPTURE(std::string(bytes));
      CHECK(read({name, bytes}) == "<post>my parcel is late, again|<other>hi|<post>lost it|");
    }
  }
}

TEST_CASE("a label that is also a usual name does not make its row a header") {
  CHECK(read({"a.csv", "why so,question\nit is,fact\nhow come,question\n"}) ==
        "<question>why so|<fact>it is|<question>how come|");
}

TEST_CASE("an unclear table is refused with its columns") {
  CHECK_MENTIONS(read({"a.csv", "title,body,label\na,b,c\n"}),
                 "a.csv:1: cannot tell which field holds the text; give --text-field one of "
                 "'title', 'body', 'label'");
  CHECK_MENTIONS(read({"a.csv", "text,queue,owner\na,b,c\n"}), "--label-field one of");
  CHECK_MENTIONS(read({"a.csv", "foo,bar\nlate parcel,a\nlost parcel,a\n"}), "'foo', 'bar'");
  CHECK_MENTIONS(read({"a.csv", "text,label\na,b\n", {.text_field = {"bdy"}}}),
                 "no field is named 'bdy'");
}

TEST_CASE("fields may be named, repeated or numbered") {
  const InputOptions named{.text_field = {"title", "Body"},
                           .label_field = "tags",
                           .id_field = "key",
                           .weight_field = "w",
                           .label_separator = "|"};
  CHECK(read({"a.csv", "key;title;body;tags;w\n007;a;b;x| y|x;0,5\n8;;c;;\n", named}) ==
        "#007 <x><y>a b*0.5|#8 c|");
  CHECK_MENTIONS(read({"a.csv", "key,title,body,tags,w\n1,a,b,x,\"1,000\"\n", named}), "ambiguous");
  CHECK_MENTIONS(read({"a.csv", "key,title,body,tags,w\n1,a,b,x,-1\n", named}),
                 "a.csv:2: the weight");
  const InputOptions numbered{.text_field = {"2", "3"}, .label_field = "1"};
  CHECK(read({"a.csv", "3,a,b\n1,c,d\n", numbered}) == "<3>a b|<1>c d|");
  CHECK(read({"a.csv", "label,title,body\n1,c,d\n", numbered}) == "<1>c d|");
}

TEST_CASE("labels are kept as written") {
  CHECK(read({"a.csv", "text,label\nx,garden tools\nx,\"a,b\"\nx,007\nx,\" A\"\n"}) ==
        "<garden tools>x|<a,b>x|<007>x|< A>x|");
  CHECK_MENTIONS(read({"a.csv", "text,label\nx,a \n"}), "<a>x|a.csv:2: dropped the spaces");
  CHECK(read({"a.jsonl", R"({"text":"x","label":[1.50,true,"a,b",12345678901234567890123 ]})"}) ==
        "<1.50><true><a,b><12345678901234567890123>x|");
}

TEST_CASE("a table of one column needs no quotes") {
  CHECK(read({"a.csv", "text\nlate, again\n\"\"\n\"hi\" he said\n", {}, Reading::queries}) ==
        "late, again||\"hi\" he said|");
  CHECK(read({"a.csv", "text,label\n", {}, Reading::queries}).empty());
  CHECK(read({"a.csv", "\n\n", {}, Reading::queries}).empty());
}

TEST_CASE("a malformed row is an error with its line, or a counted skip of that row alone") {
  for (const std::string row : {"x,y,z", "x", "\"open,y", "\"x\"x,y", "x,\"open"}) {
    const std::string bytes = "text,label\n\"a\nb\",c\n" + row + "\nd,e\n\"f\",g\nh,i\n";
    CHECK_MENTIONS(read({"a.csv", bytes}), "a.csv:4: ");
    CHECK_MENTIONS(read({"a.csv", bytes, kSkip}),
                   "<c>a b|<e>d|<g>f|<i>h|a.csv: skipped 1 bad record, the first on line 4");
  }
}

TEST_CASE("quotes in tab-separated data may be ordinary characters") {
  CHECK(read({"a.tsv", "text\tlabel\n\"hi\" he said\ta\n\"open\tb\nshut\"\tc\n\"d\ne\"\tf\n"}) ==
        "<a>\"hi\" he said|<b>\"open|<c>shut\"|<f>d e|");
  CHECK(read({"a.tsv", "label\ttext\na\t\"open\nb\tshut\"\nc\t\"d\ne\"\n"}) ==
        "<a>\"open|<b>shut\"|<c>d e|");
}

TEST_CASE("random tables come back cell for cell and byte for byte") {
  Random random(1);
  const TempDir dir;
  Progress silent;
  for (const char delimiter : {',', ';', '|'}) {
    std::string bytes = fmt::format("text{}label\r\n", delimiter);
    std::vector<std::string> labels(500, "x");
    for (std::string& label : labels) {
      bytes += fmt::format("t{}\"x", delimiter);
      for (size_t i = random.below(8); i > 0; --i) {
        label += ",;|\t\"\n a"[random.below(8)];
        bytes.append(label.back() == '"' ? 2 : 1, label.back());
      }
      bytes += "\"\r\n";
    }
    RecordReader reader(dir.write("a.csv", bytes), {}, Reading::labelled, silent);
    std::vector<std::string> found;
    std::string raw = fmt::format("text{}label\r\n", delimiter);
    for (Record record; reader.next(record); raw += reader.raw()) found.push_back(record.labels[0]);
    CHECK(found == labels);
    CHECK(raw == bytes);
  }
}

TEST_CASE("JSON lines give texts, token lists and nested fields") {
  CHECK(read({"unnamed",
              "{\"Text\":\"a\\nb\\u00e9\",\"x\":NaN}\n\n{\"label\":\"l\",\"Text\":null}\n"}) ==
        "a bé|<l>|");
  CHECK(read({"a.jsonl",
              R"({"doc":{"items":["new york",7,""],"id":12},"y":[{"z":[]}],"label":"l","w":"2"})",
              {.text_field = {"doc.items"}, .id_field = "doc.id", .weight_field = "w"}}) ==
        "#12 <l>[new york][7]*2|");
  CHECK(read({"a.jsonl", "[\"a\",\"b\"]\n", {}, Reading::corpus}) == "[a][b]|");
  CHECK_MENTIONS(read({"a.jsonl", R"({"a":"x","b":"y","c":"z"})"}), "'a', 'b', 'c'");
}

TEST_CASE("malformed JSON is an error with its line, or a counted skip") {
  const std::string good = "{\"text\":\"a\",\"label\":\"b\"}\n";
  for (const std::string line :
       {R"({"text":"a","label":"b")", R"({"text":"a" "label":"b"})", R"({"text":"a"}{"text":"b"})",
        R"({"text":"a","x":[{"y":tru}]})", R"({"label":"b"})", R"({"text":"a","label":{"b":"c"}})",
        R"({"text":[["a"]]})", R"({"text":"a\x"})", R"({"text":"a",})", "text"}) {
    CAPTURE(line);
    const std::string text = fmt::format("{0}{1}\n{0}", good, line);
    CHECK_MENTIONS(read({"a.jsonl", text}), "a.jsonl:2: ");
    CHECK_MENTIONS(read({"a.jsonl", text, kSkip}), "<b>a|<b>a|a.jsonl: skipped 1");
  }
}

TEST_CASE("half of a surrogate pair becomes a replacement character") {
  CHECK(read({"a.jsonl",
              R"({"text":"\ud83d a \uDE00 \ud83d\ud83d\ude00 \\ud83d","\ud83d":1})",
              {},
              Reading::queries}) == "\uFFFD a \uFFFD \uFFFD\U0001F600 \\ud83d|");
}

TEST_CASE("a JSON document reads as its lines would") {
  const std::string a = R"({"text":"a ] \" },","label":"x"})";
  const std::string b =
      "{\n \"text\": \"b\",\n \"label\": \"y\", \"spans\": [{\"text\": \"c\"}]\n}";
  const std::string c = R"({"text":"b","label":"y"})";
  for (const std::string& bytes : {
           fmt::format("[{},{}]", a, c),
           fmt::format("\uFEFF\r\n[\r\n{} ,\r\n{},\r\n]\r\n", a, b),
           fmt::format(R"({{"description":"[","names":[{{"id":1}}],"data":[{},{}],"n":2}})", a, c),
           fmt::format("{{\"data\": [{},\n{}]}}", a, b),
           fmt::format("{{\n\"data\":\n[\n{},\n{}]\n}}", a, b),
           fmt::format("{{\n{}\n{}\n", a.substr(1), b),
       }) {
    CAPTURE(bytes);
    for (const char* name : {"a.json", "unnamed"})
      CHECK(read({name, bytes}) == "<x>a ] \" },|<y>b|");
  }
  CHECK(read({"a.json", b}) == "<y>b|");
  const std::string splits = fmt::format(R"({{"train":[{}],"test":[{}]}})", a, c);
  CHECK_MENTIONS(read({"a.json", splits}), "both 'train' and 'test'");
  CHECK(read({"a.json", splits, {.text_field = {"test.text"}}}) == "<y>b|");
  CHECK_MENTIONS(read({"a.json", fmt::format("[{}]\n[{}]", a, c)}), "jq -c '.[]'");
  CHECK_MENTIONS(read({"a.json", fmt::format("[{},\n{},\n{{\"text\":tru}}]", a, b)}), "a.json:6: ");
  const std::string whole = fmt::format(R"({{"data":[{},{}]}})", a, c);
  for (size_t size = 1; size < whole.size(); ++size) {
    CHECK_MENTIONS(read({"a.json", whole.substr(0, size)}), "a.json:1: ");
  }
}

TEST_CASE("a JSON list on one line may be longer than a record") {
  const std::string item = fmt::format(R"({{"text":"{}"}},)", std::string(kMebibyte, 'a'));
  const TempDir dir;
  OutputFile file(dir.path("a.zst"), Compression::zstd);
  file.write(R"({"data":[)");
  for (size_t bytes = 0; bytes <= kLongestRecord; bytes += kMebibyte) file.write(item);
  file.write(R"("last"]})");
  file.commit();
  Progress silent;
  RecordReader reader(dir.path("a.zst"), {}, Reading::corpus, silent);
  size_t records = 0;
  for (Record record; reader.next(record); ++records) {
    REQUIRE(reader.lines().unread().size() < 16 * kMebibyte);
  }
  CHECK(records == kLongestRecord / kMebibyte + 2);
}

TEST_CASE("JSON labels may be a map of shares or a list of objects") {
  for (const char* labels :
       {R"({"a.b":0.5,"c":true,"d":0.49,"e":null})", R"([{"uri":"a.b"},{"uri":"c"}])",
        R"([{"label":"a.b","score":0.9},{"label":"d","score":0.1},{"label":"c","score":1}])"}) {
    const std::string line = fmt::format(R"({{"doc":"t","tags":{}}})", labels);
    CHECK(read({"a.jsonl", line}) == "<a.b><c>t|");
    CHECK(read({"a.jsonl", line, {.label_field = "tags"}}) == "<a.b><c>t|");
    CHECK(read({"a.jsonl", line, {}, Reading::queries}) == "t|");
  }
  const std::string objects = R"({"text":"t","s":[{"id":1,"name":"a"}]})"
                              "\n"
                              R"({"text":"u","s":[]})";
  CHECK_MENTIONS(read({"a.jsonl", objects}), "'s.id', 's.name'");
  CHECK(read({"a.jsonl", objects, {.label_field = "s.name"}}) == "<a>t|u|");
  CHECK(read({"a.jsonl", R"({"text":"t","meta":{"y":0}})"}) == "<0>t|");
  CHECK(read({"a.jsonl", R"({"m":[{"c":"a"},{"c":"b"}],"label":1})", {.text_field = {"m.c"}}}) ==
        "<1>a b|");
}

TEST_CASE("each label may have a column") {
  const InputOptions columns{.label_columns = {"a, B", "c,d"}};
  const std::string table = "id;note;a;b;c,d\n1;t;1;0,7;FALSE\n2;u;;0.4;x\n";
  CHECK(read({"a.csv", table, columns}) == "<a><B>t|<c,d>u|");
  CHECK(read({"a.csv", table, columns, Reading::queries}) == "t|u|");
  CHECK_MENTIONS(read({"a.csv", table + "3;v;-1;0;0\n", columns}), "a.csv:4: expected 0, 1");
  CHECK(read({"a.jsonl", R"({"t":"t","a":true,"b":0})", {.label_columns = {"a,b"}}}) == "<a>t|");
  CHECK(read({"a.csv", "t,0,1\n", {.text_field = {"1"}, .label_columns = {"2,3"}}}) == "<3>t|");
}

TEST_CASE("under a comma or a space, a cell may be a list") {
  for (const char* cell :
       {"['a b', \"c's\"]", "['a b' 'c\\'s']", "(a b, c's)", "{a b,\"c's\"}", "c(\"a b\", \"c's\")",
        "{'a b': 1, 'x': 0.2, \"c's\": True}", "a b, c's"}) {
    const std::string table = fmt::format("text\tlabel\nt\t{}\nu\t[]\n", cell);
    CHECK(read({"a.tsv", table, {.label_separator = ","}}) == "<a b><c's>t|u|");
  }
  CHECK(read({"a.tsv", "text\tlabel\nt\t[a],[b]\n", {.label_separator = ","}}) == "<[a]><[b]>t|");
}

TEST_CASE("a file's name is its label without extensions") {
  const InputOptions by_file{.label_from = LabelFrom::file};
  CHECK(read({"sci.med.txt.gz", "a, b\nc, d\n", by_file}) == "<sci.med>a, b|<sci.med>c, d|");
  CHECK(read({"x.csv", "id,text,label\n1,a,b\n", by_file}) == "<x>a|");
  CHECK(read({"x/1.csv", "id,text\r\n\r\nb\n", {.label_from = LabelFrom::folder}}) ==
        "<x>id,text    b|");
}

TEST_CASE("cells under unnamed columns are left out") {
  CHECK(read({"a.csv", "label,text,,\na,b,,\nc,d,e,\n"}) ==
        "<a>b|<c>d|a.csv:3: left out 'e' and any other cell under a column with no name\n");
  CHECK_MENTIONS(read({"a.csv", "label,text,\na,late, again,\n"}), "a.csv:2: expected 2 columns");
  CHECK(read({"a.csv", "\"text\",\"label\"\n\"1\",\"a\",\"b\"\n\"2\",\"c\",\"d\"\n"}) ==
        "<b>a|<d>c|");
}

TEST_CASE("a bad row is skipped with all its lines") {
  for (const char* row : {"a,\"one\ntwo, three\",extra", "a,\"say \"hi\" x\nb,c\nd, e\"",
                          "a,\"caf\xE9\nb,c\"", "a,\"one\ncaf\xE9\nb,c\""}) {
    const std::string found =
        read({"a.csv", fmt::format("label,text\n{}\nx,\"y\nz\"\n", row), kSkip});
    CHECK_MESSAGE(found.starts_with("<x>y z|a.csv: skipped 1 bad record"), found);
  }
}

TEST_CASE("queries are a table if labelled data would be, unless they may be prose") {
  const std::string rows = "a\tmy parcel is late\nb\tthe fee is wrong\na\tit is lost\n";
  CHECK(read({"a.txt", rows, {}, Reading::queries}) ==
        "my parcel is late|the fee is wrong|it is lost|");
  CHECK_MENTIONS(read({"a.txt", "Hi, my parcel is late\nHi, it is lost\n", {}, Reading::queries}),
                 "Hi, my parcel is late|Hi, it is lost|a.txt: each line is read whole");
}

TEST_CASE("nesting and columns past their limits are refused by name") {
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  CHECK_MENTIONS(read({"a.jsonl", "{\"text\":\"a\",\"x\":" + deep + "}"}), "limit of 256 levels");
  CHECK_MENTIONS(read({"a.csv", "text,label\n" + std::string(kMostColumns, ',') + "x\n"}),
                 "limit of 100000 columns");
}

TEST_CASE("sparse data is read with or without a header") {
  CHECK(read({"a.txt", "3 9 4\n0,3 8:0.5 1:2\n 2:1 4\n1\n"}) ==
        "<0><3>(8:0.5)(1:2)|(2:1)(4:1)|<1>|");
  CHECK(read({"a.txt", "# made by hand\n+1 qid:3 1:1e-2 # note\n-1 2:1\n1.0 3:1\n4:1\n"}) ==
        "<1>(1:0.01)|<-1>(2:1)|<1>(3:1)|(4:1)|");
  CHECK_MENTIONS(read({"a.txt", "1 9 4\n0 9:1\n"}), "a.txt:2: feature 9 is outside");
  CHECK_MENTIONS(read({"a.txt", "1 9 4\n4 1:1\n"}), "a.txt:2: label 4 is outside");
  CHECK_MENTIONS(read({"a.txt", "5 9 4\n0 1:1\n"}), "promises 5 examples but there are 1");
  for (const std::string line :
       {"1 2:x", "1 2:nan", "1 -2:1", "1 4294967296:1", "a 1:1", "1, 2 3:1"}) {
    CHECK_MENTIONS(read({"a.svm", "1 1:1\n" + line}), "a.svm:2: ");
  }
}

TEST_CASE("prose is not mistaken for another format") {
  for (const std::string line : {"text, label and more", "{curly} talk", "1 2 3", "[1] a note"}) {
    CHECK(read({"a.txt", line, {}, Reading::corpus}) == line + "|");
    CHECK(read({"a.txt", line, {}, Reading::queries}) == line + "|");
  }
}

}  // namespace
}  // namespace wordkiln
