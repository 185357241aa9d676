#include "wordkiln/filter/filter_files.h"

#include <algorithm>
#include <atomic>
#include <optional>

#include "wordkiln/base/memory.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/data/file_source.h"
#include "wordkiln/data/record_pipeline.h"
#include "wordkiln/filter/outputs.h"
#include "wordkiln/io/annotator.h"
#include "wordkiln/io/decoder.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {
namespace {

struct Rule {
  uint32_t label;
  float threshold;
};

std::vector<Rule> resolve(std::span<const FilterRule> named, const Vocabulary& classes) {
  std::vector<Rule> rules;
  for (const auto& [label, threshold] : named)
    rules.push_back({find_class(classes, label), threshold});
  return rules;
}

// What all the files of a run have in common.
struct FilterJob {
  const Predictor& predictor;
  const FilterOptions& options;
  const Context& context;
  std::vector<Rule> keep = resolve(options.keep, predictor.classes());
  std::vector<Rule> drop = resolve(options.drop, predictor.classes());
  std::vector<uint32_t> labels;  // those of the rules, each once
  std::optional<uint64_t> total_bytes;
  std::atomic<uint64_t> bytes = 0;
  std::atomic<uint64_t> records = 0;
  std::atomic<uint64_t> kept = 0;

  bool passes(std::span<const Prediction> scores) const {
    const auto holds = [&](Rule rule) {
      return std::any_of(scores.begin(), scores.end(), [&](Prediction score) {
        return score.id == rule.label && score.probability >= rule.threshold;
      });
    };
    return (keep.empty() || std::any_of(keep.begin(), keep.end(), holds)) &&
           std::none_of(drop.begin(), drop.end(), holds);
  }

  void report() const {
    std::optional<double> fraction;
    if (total_bytes > uint64_t{0}) {
      fraction = std::min(1.0, static_cast<double>(bytes) / static_cast<double>(*total_bytes));
    }
    context.update({"filtering", fraction, records, "records"});
  }
};

// One input on its way to its output.
class FileFilter {
 public:
  FileFilter(FilterJob& job, const FilterFile& file)
      : job_(job),
        stream_(
            std::make_unique<LineReader>(file.input, job.options.reading, job.context.listener()),
            job.options.reading, Reading::queries),
        output_(file.output, reader_.lines().stream().compression()) {
    if (reader_.format() == InputFormat::sparse) {
      throw Error("{}: this is sparse data; filter takes text, CSV or JSONL",
                  reader_.lines().name());
    }
    if (reader_.lines().is_decoded()) encoder_.emplace(job.options.reading.encoding);
    if (!job.options.annotate.empty()) {
      annotator_.emplace(reader_, job.options.annotate, std::max<size_t>(job.labels.size(), 1));
    }
  }

  void filter(size_t threads) {
    if (reader_.lines().had_bom()) write(std::string(kBom));
    write(annotator_ ? annotator_->preamble() : reader_.parser().preamble());
    process_records(stream_, threads, [&] { return std::make_unique<Worker>(*this); });
    output_.commit();
  }

 private:
  class Worker final : public RecordWorker {
   public:
    explicit Worker(FileFilter& file) : file_(file), predictor_(file.job_.predictor.clone()) {}

    void note_read(const Record& record) override {
      const RecordReader& reader = file_.reader_;
      if (file_.annotator_) file_.annotator_->check(record);
      raw_ += reader.raw();
      extents_.push_back({reader.raw().size(), reader.parser().end_of_fields()});
      const uint64_t position = reader.lines().stream().position();
      if (position > file_.position_) file_.job_.bytes += position - file_.position_;
      file_.position_ = position;
    }

    void process(std::span<const Record> batch) override {
      std::string_view rest = raw_;
      uint64_t kept = 0;
      for (size_t i = 0; i < batch.size(); ++i) {
        const std::string_view raw = rest.substr(0, extents_[i].size);
        rest.remove_prefix(raw.size());
        score(batch[i]);
        if (!file_.job_.passes(scores_)) continue;
        ++kept;
        passed_ += raw.substr(0, extents_[i].end_of_fields);
        if (file_.annotator_) annotate();
        passed_ += raw.substr(extents_[i].end_of_fields);
      }
      raw_.clear();
      extents_.clear();
      file_.job_.records += batch.size();
      file_.job_.kept += kept;
    }

    void deliver() override {
      file_.write(passed_);
      passed_.clear();
      file_.job_.report();
    }

   private:
    struct Extent {
      size_t size;
      size_t end_of_fields;
    };

    void score(const Record& record) {
      if (file_.job_.labels.empty()) return predictor_->predict(record, 1, 0, scores_);
      predictor_->score(record, file_.job_.labels, scores_);
    }

    void annotate() {
      named_scores_.clear();
      for (const auto [id, probability] : scores_) {
        named_scores_.push_back({predictor_->classes()[id], probability});
      }
      file_.annotator_->append(passed_, named_scores_);
    }

    FileFilter& file_;
    std::unique_ptr<Predictor> predictor_;
    std::string raw_;  // the batch's records, one after another
    std::vector<Extent> extents_;
    std::vector<Prediction> scores_;
    std::vector<LabelScore> named_scores_;
    std::string passed_;
  };

  void write(const std::string& text) {
    if (encoder_) return output_.write(encoder_->encode(text));
    output_.write(text);
  }

  FilterJob& job_;
  FileStream stream_;
  const RecordReader& reader_ = stream_.reader();
  OutputFile output_;
  std::optional<TextEncoder> encoder_;
  std::optional<Annotator> annotator_;
  uint64_t position_ = 0;  // how much of the input the run has counted
};

std::vector<uint32_t> labels_of(const FilterJob& job) {
  std::vector<uint32_t> labels;
  for (const auto* rules : {&job.keep, &job.drop}) {
    for (const Rule rule : *rules) {
      if (std::count(labels.begin(), labels.end(), rule.label) == 0) labels.push_back(rule.label);
    }
  }
  return labels;
}

}  // namespace

FilterCounts filter_files(const Predictor& predictor, std::span<const std::string> paths,
                          const std::string& directory, const FilterOptions& options,
                          const Context& context) {
  FilterJob job{predictor, options, context};
  job.labels = labels_of(job);
  const std::vector<FilterFile> files = plan_filter(paths, directory);
  FilterCounts counts;
  std::vector<FilterFile> left;
  std::vector<std::string> inputs;
  for (size_t i = context.cluster.rank(); i < files.size(); i += context.cluster.size()) {
    if (options.resume && file_exists(files[i].output)) {
      ++counts.finished_before;
    } else {
      left.push_back(files[i]);
      inputs.push_back(files[i].input);
    }
  }
  job.total_bytes = total_size(inputs);
  // Files side by side also decompress and compress in parallel, so they come first.
  const size_t threads = context.thread_count();
  parallel_for(left.size(), threads, [&](size_t i, size_t /*thread*/) {
    FileFilter(job, left[i]).filter(divide_up(threads, std::min(threads, left.size())));
  });
  counts.files = left.size();
  counts.records = job.records;
  counts.kept = job.kept;
  FilterCounts all;
  for (const FilterCounts& rank : context.cluster.gather_values(counts)) {
    all = {all.files + rank.files, all.finished_before + rank.finished_before,
           all.records + rank.records, all.kept + rank.kept};
  }
  return all;
}

}  // namespace wordkiln
