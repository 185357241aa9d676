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
#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_copier.h"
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
  std::atomic<uint64_t> kept_empty = 0;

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
            std::make_unique<LineReader>(file.input, job.options.reading, job.context.listener(),
                                         /*keeps_original=*/true),
            job.options.reading, Reading::queries),
        copier_(reader_, file.output, job.options.reading.encoding) {
    if (reader_.format() == InputFormat::sparse) {
      throw Error("{}: this is sparse data; filter takes text, CSV or JSONL",
                  reader_.lines().name());
    }
    if (!job.options.annotate.empty()) {
      annotator_.emplace(reader_, job.options.annotate, job.options.annotate_in,
                         std::max<size_t>(job.labels.size(), 1));
    }
  }

  void filter(size_t threads, bool more_follows) {
    copier_.start(annotator_ ? annotator_->header() : "",
                  annotator_ ? annotator_->end_of_header() : 0);
    process_records(stream_, threads, [&] { return std::make_unique<Worker>(*this); });
    // An empty file would be read as a document.
    if (kept_ > 0 || job_.options.reading.label_from != LabelFrom::folder)
      copier_.commit(more_follows);
  }

 private:
  class Worker final : public RecordWorker {
   public:
    explicit Worker(FileFilter& file) : file_(file), predictor_(file.job_.predictor.clone()) {}

    void note_read(const Record& record) override {
      const RecordReader& reader = file_.reader_;
      Entry& entry = entries_.emplace_back();
      entry.slot = file_.annotator_ ? file_.annotator_->find_slot(record)
                                    : Annotator::Slot{reader.raw().size()};
      file_.copier_.copy_last(entry.slot.offset, entry.copy);
      const uint64_t position = reader.lines().stream().position();
      if (position > file_.position_) file_.job_.bytes += position - file_.position_;
      file_.position_ = position;
    }

    void process(std::span<const Record> batch) override {
      for (size_t i = 0; i < batch.size(); ++i) {
        score(batch[i]);
        entries_[i].passes = file_.job_.passes(scores_);
        if (!entries_[i].passes) continue;
        if (batch[i].text.empty() && batch[i].tokens.empty()) ++file_.job_.kept_empty;
        if (file_.annotator_) annotate(entries_[i]);
      }
    }

    void deliver() override {
      uint64_t kept = 0;
      for (const Entry& entry : entries_) {
        if (!entry.passes) continue;
        file_.copier_.write(entry.copy, entry.annotation);
        ++kept;
      }
      file_.kept_ += kept;
      file_.job_.kept += kept;
      file_.job_.records += entries_.size();
      entries_.clear();
      file_.job_.report();
    }

   private:
    struct Entry {
      RecordCopier::Copy copy;
      Annotator::Slot slot;
      bool passes = false;
      std::string annotation;
    };

    void score(const Record& record) {
      if (file_.job_.labels.empty()) return predictor_->predict(record, 1, 0, scores_);
      predictor_->score(record, file_.job_.labels, scores_);
    }

    void annotate(Entry& entry) {
      named_scores_.clear();
      for (const auto [id, probability] : scores_) {
        named_scores_.push_back({predictor_->classes()[id], probability});
      }
      entry.annotation = file_.annotator_->annotation(entry.slot, named_scores_);
    }

    FileFilter& file_;
    std::unique_ptr<Predictor> predictor_;
    std::vector<Entry> entries_;  // one for each record of the batch
    std::vector<Prediction> scores_;
    std::vector<LabelScore> named_scores_;
  };

  FilterJob& job_;
  FileStream stream_;
  const RecordReader& reader_ = stream_.reader();
  RecordCopier copier_;
  std::optional<Annotator> annotator_;
  uint64_t kept_ = 0;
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
  const bool one_output = directory == kStandardStream;
  if (one_output && (options.resume || context.cluster.size() > 1)) {
    throw UsageError(
        "standard output cannot be resumed, or shared by ranks; give $output a folder");
  }
  if (options.annotate.empty() && !options.annotate_in.empty())
    throw UsageError("$annotate_in needs a key to put there; give $annotate");
  refuse_replies(options.reading);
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
  constexpr size_t kDescriptorsPerFile = 8;  // it needs three, and the process has others
  const size_t most_at_once = one_output ? 1 : divide_up(most_open_files(), kDescriptorsPerFile);
  const size_t at_once = std::min({threads, left.size(), most_at_once});
  parallel_for(left.size(), at_once, [&](size_t i, size_t /*thread*/) {
    FileFilter(job, left[i]).filter(divide_up(threads, at_once), one_output && i + 1 < left.size());
  });
  if (job.kept_empty > 0 && !job.labels.empty()) {
    context.warn(
        message("records that passed with an empty text: {}; the model gives them all one score, "
                "so check $text_field or drop them first",
                job.kept_empty.load()));
  }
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
