#include "sources.h"

#include <algorithm>

#include "arrays.h"
#include "feed.h"
#include "text.h"

namespace wordkiln::python {
namespace {

bool is_iterator(const nb::object& iterable) { return PyIter_Check(iterable.ptr()) != 0; }

// A text that comes without labels may have them in it, as a line of fastText's does.
void read_labelled_line(nb::handle item, Record& record) {
  constexpr std::string_view kPrefix = "__label__";
  constexpr std::string_view kSpaces = " \t\r\n";
  read_record(item, record);
  if (record.text.find(kPrefix) == std::string::npos) return;
  const std::string line = std::exchange(record.text, {});
  for (size_t at = 0; (at = line.find_first_not_of(kSpaces, at)) != std::string::npos;) {
    const auto word = std::string_view(line).substr(at, line.find_first_of(kSpaces, at) - at);
    at += word.size();
    if (!word.starts_with(kPrefix)) {
      record.text.append(word) += ' ';
    } else if (word != kPrefix) {
      record.labels.emplace_back(word.substr(kPrefix.size()));
    }
  }
}

Records from_iterable(const nb::object& texts, std::optional<uint64_t> size) {
  const auto start = [texts = share(texts)](Reading reading, const Context& context) {
    const Feed::Read read = has_targets(reading) ? read_labelled_line : read_record;
    return
        [feed = Feed(texts, read, context)](Record& record) mutable { return feed.next(record); };
  };
  return {from_generators(start, !is_iterator(texts), size.value_or(0))};
}

// Something that is given beside the records, one for each.
struct Column {
  std::string_view name;
  Feed::Read read;
  void (*move)(Record& from, Record& to);
  bool replaces_labels;
};

// A list of names, or a dict of their shares.
void read_labels(nb::handle labels, Record& record) {
  if (!nb::isinstance<nb::dict>(labels)) {
    for (const nb::handle label : labels) read_text(label, record.labels.emplace_back());
    return;
  }
  for (const auto [label, share] : nb::borrow<nb::dict>(labels)) {
    record.shares.push_back({{}, nb::cast<float>(share)});
    read_text(label, record.shares.back().label);
  }
}

constexpr Column kLabels{"labels", read_labels,
                         [](Record& from, Record& to) {
                           std::swap(from.labels, to.labels);
                           std::swap(from.shares, to.shares);
                         },
                         true};

constexpr Column kWeights{
    "weights", [](nb::handle weight, Record& record) { record.weight = nb::cast<float>(weight); },
    [](Record& from, Record& to) { to.weight = from.weight; }, false};

class JoinedStream {
 public:
  JoinedStream(std::unique_ptr<RecordStream> records, Feed values, const Column& column)
      : records_(std::move(records)), values_(std::move(values)), column_(column) {}

  bool next(Record& record) {
    const bool has_record = records_->next(record);
    count_ += has_record ? 1 : 0;
    if (has_record != values_.next(value_)) {
      // The longer one may never end, so it is not counted.
      const std::string name(column_.name);
      throw Exception(
          ErrorKind::usage,
          "there are " + std::to_string(std::min(count_, values_.count())) +
              (has_record ? " " + name + " but more texts" : " texts but more " + name) +
              "; give one for each text");
    }
    if (has_record) column_.move(value_, record);
    return has_record;
  }

 private:
  std::unique_ptr<RecordStream> records_;
  Feed values_;
  const Column& column_;
  Record value_;
  uint64_t count_ = 0;
};

template <const Column& kColumn>
Records joined(const Records& records, const nb::object& values, std::optional<uint64_t> size,
               const InputOptions& options) {
  const auto start = [source = records.source, values = share(values)](Reading reading,
                                                                       const Context& context) {
    if (reading == Reading::corpus) {
      throw Exception(ErrorKind::usage, "this kind of model takes no " + std::string(kColumn.name));
    }
    const auto stream = std::make_shared<JoinedStream>(
        source->open(kColumn.replaces_labels ? Reading::queries : reading, context),
        Feed(values, kColumn.read, context), kColumn);
    return [stream](Record& record) { return stream->next(record); };
  };
  const bool can_reread = records.source->can_reread() && !is_iterator(values);
  return {from_generators(start, can_reread, size.value_or(0), options.bad_records)};
}

// A matrix in compressed sparse rows.
Records from_sparse(const List<int64_t>& starts, const List<uint32_t>& ids,
                    const List<float>& values) {
  const size_t rows = std::max<size_t>(starts.size(), 1) - 1;
  const auto start = [=](Reading, const Context&) {
    return [=, row = size_t{0}](Record& record) mutable {
      if (row == rows) return false;
      const auto end = static_cast<size_t>(starts(row + 1));
      if (end > std::min(ids.size(), values.size()))
        throw Exception(ErrorKind::failed, "the sparse matrix's rows go beyond its values");
      for (auto at = static_cast<size_t>(starts(row++)); at < end; ++at) {
        if (values(at) != 0) record.features.push_back({ids(at), values(at)});
      }
      return true;
    };
  };
  return {from_generators(start, /*can_reread=*/true, rows)};
}

}  // namespace

void bind_sources(nb::module_& module) {
  const nb::class_<Records> source(module, "Source");
  module.def("from_texts", from_iterable);
  module.def("from_sparse", from_sparse);
  module.def("with_labels", joined<kLabels>);
  module.def("with_weights", joined<kWeights>);
  module.def("from_files", [](const std::vector<Text>& paths, const InputOptions& reading) {
    return Records{from_files(strings_of(paths), reading)};
  });
  module.def("source_for_each_file",
             [](const std::vector<Text>& paths, const InputOptions& reading) {
               std::vector<Records> all;
               for (Source& file : source_for_each_file(strings_of(paths), reading))
                 all.push_back({std::move(file)});
               return all;
             });
  module.def("from_arrow", [](const nb::capsule& stream, const InputOptions& reading) {
    return Records{
        from_arrow(static_cast<ArrowArrayStream*>(stream.data("arrow_array_stream")), reading)};
  });
}

}  // namespace wordkiln::python
