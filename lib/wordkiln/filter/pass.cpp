#include "wordkiln/filter/pass.h"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <optional>

#include "wordkiln/base/memory.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/data/record_pipeline.h"
#include "wordkiln/filter/shard.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {
namespace {

// A shard's outputs.
constexpr size_t kKept = 0;
constexpr size_t kRejects = 1;

std::vector<std::vector<Annotation>> annotations_of(const Pass& pass) {
  std::vector<std::vector<Annotation>> outputs(pass.options.rejects.empty() ? 1 : 2);
  if (!pass.options.annotate) return outputs;
  for (const Step& step : pass.steps) {
    for (auto& annotations : outputs) annotations.push_back(step.annotation());
  }
  if (outputs.size() > kRejects) outputs[kRejects].push_back({kRejectedBy, Annotation::Form::text});
  return outputs;
}

class Meter {
 public:
  Meter(std::string_view stage, std::span<const FileJob> jobs, const Context& context)
      : stage_(stage), context_(context) {
    std::vector<std::string> inputs;
    for (const FileJob& job : jobs) inputs.push_back(job.file.input);
    total_bytes_ = total_size(inputs).value_or(0);
  }

  void add(uint64_t bytes, uint64_t records) {
    const auto done = static_cast<double>(bytes_ += bytes);
    std::optional<double> fraction;
    if (total_bytes_ > 0) fraction = std::min(1.0, done / static_cast<double>(total_bytes_));
    context_.update({stage_, fraction, records_ += records, "records"});
  }

 private:
  std::string_view stage_;
  const Context& context_;
  uint64_t total_bytes_;
  std::atomic<uint64_t> bytes_ = 0;
  std::atomic<uint64_t> records_ = 0;
};

// One input's part in a pass.
class FilePass {
 public:
  FilePass(const Pass& pass, const FileJob& job, std::span<const std::string> outputs, Meter& meter)
      : pass_(pass),
        job_(job),
        meter_(meter),
        outputs_(outputs.size()),
        shard_(FileShard::open(job.file.input, outputs, annotations_of(pass), pass.options,
                               pass.context)),
        cutoff_(job.cutoff),
        tally_(pass.steps.size()) {
    if (pass.first > 0) earlier_.emplace(job.verdicts, steps_);
  }

  void score(size_t threads) {
    saved_.emplace(pass_.state.verdicts_path(job_.file, pass_.end - 1));
    saved_->write(pass_.state.header(job_.basis));
    read(threads);
    saved_->commit();
  }

  const Tally& copy(size_t threads, bool more_follows) {
    read(threads);
    tally_.bad_records = shard_->bad_records();
    if (is_one_document(job_.file, pass_.options)) {
      commit_document(more_follows);
    } else {
      if (outputs_ > kRejects) shard_->commit(kRejects, false);
      shard_->commit(kKept, more_follows);
    }
    return tally_;
  }

 private:
  class Worker final : public RecordWorker {
   public:
    explicit Worker(FilePass& file) : file_(file), steps_(file.steps_) {
      for (size_t step = file.pass_.first; step < file.pass_.end; ++step)
        judges_.emplace_back(steps_[step]);
    }

    void note_read(const Record& record) override {
      file_.shard_->hold(record, held_.emplace_back());
      verdicts_.resize(held_.size() * steps_.verdict_size());
      file_.recall(verdict(held_.size() - 1));
      const uint64_t position = std::max(file_.position_, file_.shard_->bytes_read());
      bytes_ += position - std::exchange(file_.position_, position);
    }

    void process(std::span<const Record> batch) override {
      for (size_t i = 0; i < batch.size(); ++i) {
        judge(batch[i], verdict(i));
        if (steps_.is_kept(verdict(i)) && batch[i].text.empty() && batch[i].tokens.empty())
          ++kept_empty_;
        const size_t output = output_of(i);
        if (output >= file_.outputs_) continue;
        if (file_.pass_.options.annotate) annotate(verdict(i), held_[i].cells);
        file_.shard_->prepare(output, held_[i]);
      }
    }

    void deliver() override {
      if (file_.saved_) file_.saved_->write_items(std::span(verdicts_));
      for (size_t i = 0; i < held_.size() && !file_.saved_; ++i) {
        file_.tally_.add(steps_, verdict(i));
        if (output_of(i) < file_.outputs_) file_.shard_->write(output_of(i), held_[i]);
      }
      file_.tally_.kept_empty += std::exchange(kept_empty_, 0);
      file_.meter_.add(std::exchange(bytes_, 0), held_.size());
      held_.clear();
    }

   private:
    Verdict verdict(size_t i) {
      return std::span(verdicts_).subspan(i * steps_.verdict_size(), steps_.verdict_size());
    }
    size_t output_of(size_t i) { return steps_.is_kept(verdict(i)) ? kKept : kRejects; }

    void judge(const Record& record, Verdict found) {
      file_.pass_.context.check_stop();
      size_t step = file_.pass_.first;
      for (Step::Judge& next : judges_) {
        if (!steps_.is_kept(found)) return;
        if (!next.passes(record, steps_.numbers(found, step))) Steps::reject(found, step);
        ++step;
      }
    }

    void annotate(Verdict found, std::vector<AddedCell>& cells) const {
      for (size_t step = 0; step < steps_.size(); ++step) {
        steps_[step].append_cells(steps_.numbers(found, step), cells);
        if (!Steps::reaches(found, step)) cells.back() = std::monostate();
      }
      if (!steps_.is_kept(found))
        cells.emplace_back(std::string_view(steps_[Steps::rejected_by(found)].name()));
    }

    FilePass& file_;
    const Steps& steps_;
    std::vector<Step::Judge> judges_;
    std::vector<FileShard::Held> held_;  // the batch's records
    std::vector<float> verdicts_;
    uint64_t bytes_ = 0;
    uint64_t kept_empty_ = 0;
  };

  void read(size_t threads) {
    process_records(shard_->records(), threads, [&] { return std::make_unique<Worker>(*this); });
    std::vector<float> surplus(steps_.verdict_size());
    if (earlier_ && (earlier_->next(surplus) || version_of(job_.file.input) != job_.version))
      throw changed();
  }

  // It goes to one folder only, as an empty file would be read as a document. An earlier run may
  // have put it in the other.
  void commit_document(bool more_follows) {
    const bool is_kept = tally_.kept() > 0;
    if (is_kept) {
      shard_->commit(kKept, more_follows);
    } else if (outputs_ > kRejects) {
      shard_->commit(kRejects, false);
    }
    const std::string& other = is_kept ? job_.file.rejects : job_.file.output;
    if (!other.empty() && !is_stream(other) && std::remove(other.c_str()) != 0 && errno != ENOENT)
      throw Error("{}: cannot be removed: {}", printable(other), system_message());
  }

  // Gives the next record the verdict of the earlier passes.
  void recall(Verdict verdict) {
    if (!earlier_) return steps_.clear(verdict);
    if (!earlier_->next(verdict)) throw changed();
    const size_t step = pass_.first - 1;
    if (Steps::reaches(verdict, step) && !cutoff_.admits(steps_.merit(verdict, step)))
      Steps::reject(verdict, step);
  }

  Error changed() const {
    return Error("{}: the file has changed since it was scored; run again",
                 input_name(job_.file.input));
  }

  const Pass& pass_;
  const Steps& steps_ = pass_.steps;
  const FileJob& job_;
  Meter& meter_;
  size_t outputs_;
  std::unique_ptr<FileShard> shard_;
  std::optional<VerdictReader> earlier_;
  Cutoff cutoff_;
  std::optional<OutputFile> saved_;
  Tally tally_;
  uint64_t position_ = 0;  // how much of the input has been counted
};

// Files side by side also decompress and compress in parallel, so they come first.
void share_threads(size_t files, bool in_order, const Context& context,
                   const std::function<void(size_t file, size_t threads)>& work) {
  constexpr size_t kDescriptorsPerFile = 10;  // it needs five, and the process has others
  const size_t threads = context.thread_count();
  const size_t most_at_once = in_order ? 1 : divide_up(most_open_files(), kDescriptorsPerFile);
  const size_t at_once = std::min({threads, files, most_at_once});
  parallel_for(files, at_once,
               [&](size_t file, size_t /*thread*/) { work(file, divide_up(threads, at_once)); });
}

}  // namespace

void Pass::score(std::span<const FileJob> jobs) const {
  Meter meter("scoring", jobs, context);
  share_threads(jobs.size(), /*in_order=*/false, context, [&](size_t i, size_t threads) {
    FilePass(*this, jobs[i], {}, meter).score(threads);
  });
}

void Pass::copy(std::span<const FileJob> jobs,
                const std::function<void(const FileJob&, const Tally&)>& finished) const {
  Meter meter("filtering", jobs, context);
  const bool one_output = !jobs.empty() && jobs.front().file.output == kStandardStream;
  share_threads(jobs.size(), one_output, context, [&](size_t i, size_t threads) {
    std::vector<std::string> outputs{jobs[i].file.output};
    if (!options.rejects.empty()) outputs.push_back(jobs[i].file.rejects);
    state.forget(jobs[i].file);
    FilePass file(*this, jobs[i], outputs, meter);
    finished(jobs[i], file.copy(threads, one_output && i + 1 < jobs.size()));
  });
}

}  // namespace wordkiln
