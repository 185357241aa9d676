#include "wordkiln/filter/filter_files.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "wordkiln/filter/pass.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln {
namespace {

bool has_top(const Step& step) { return step.conditions().top.has_value(); }
bool tests_anything(const Step& step) { return step.conditions().tests_anything(); }

void check_request(const Steps& steps, const std::string& directory, const FilterOptions& options,
                   const Context& context) {
  std::set<std::string> names{kRejectedBy};
  for (const Step& step : steps) {
    if (step.name().empty() || !names.insert(step.name()).second)
      throw UsageError("each step needs a name of its own, which {} is not", quote(step.name()));
  }
  if (steps.size() == 0 || (!options.annotate && options.stats.empty() &&
                            std::none_of(steps.begin(), steps.end(), tests_anything))) {
    throw UsageError("there is nothing to do; give $keep, $drop, $min, $max, $top or $annotate");
  }
  if (!options.annotate && !options.annotate_in.empty())
    throw UsageError("$annotate_in needs a key to put there; give $annotate");
  if (directory == kStandardStream && (options.resume || context.cluster.size() > 1)) {
    throw UsageError(
        "standard output cannot be resumed, or shared by ranks; give $output a folder");
  }
  if (!options.reading.group_by.empty() || !options.reading.order_by.empty())
    throw UsageError("each record is judged by itself; leave out $group_by and $order_by");
  refuse_replies(options.reading);
}

// This rank's part of a run.
class FilterRun {
 public:
  FilterRun(const Steps& steps, std::span<const FilterFile> files, const std::string& directory,
            const FilterOptions& options, const Context& context)
      : steps_(steps),
        options_(options),
        context_(context),
        state_(directory, steps, options, context),
        tally_(steps.size()) {
    for (size_t i = context.cluster.rank(); i < files.size(); i += context.cluster.size()) {
      const std::string version = version_of(files[i].input);
      jobs_.push_back({files[i], version, version});
      if (options.resume) {
        state_.refuse_changes(files[i]);
      } else {
        state_.forget(files[i]);
      }
    }
    context.cluster.any(false);  // no rank starts if another has refused
  }

  FilterStats run() {
    size_t first = 0;
    for (size_t step = 0; step < steps_.size(); ++step) {
      if (has_top(steps_[step])) find_top(std::exchange(first, step + 1), step);
    }
    copy(first);
    return gather();
  }

 private:
  void find_top(size_t first, size_t step) {
    std::vector<std::string> verdicts;
    std::vector<FileJob> left;
    for (const FileJob& job : jobs_) {
      verdicts.push_back(state_.verdicts_path(job.file, step));
      if (!options_.resume || !state_.is_current(verdicts.back(), job.basis)) left.push_back(job);
    }
    Pass{steps_, first, step + 1, options_, state_, context_}.score(left);
    const std::vector<Cutoff> cutoffs = find_cutoffs(steps_, step, verdicts, context_);
    for (size_t i = 0; i < jobs_.size(); ++i) {
      jobs_[i].verdicts = verdicts[i];
      jobs_[i].cutoff = cutoffs[i];
      jobs_[i].basis += fmt::format(" {} {}", cutoffs[i].merit, cutoffs[i].ties);
    }
  }

  void copy(size_t first) {
    // Outputs with no state beside them were moved here, or made by an older release.
    const bool trusts_outputs =
        !state_.existed() && first == 0 && options_.rejects.empty() && options_.stats.empty();
    std::vector<FileJob> left;
    for (FileJob& job : jobs_) {
      job.basis += ' ' + options_.rejects;
      const auto tally = options_.resume ? state_.load_tally(job.file, job.basis) : std::nullopt;
      if (!options_.resume || !(tally || trusts_outputs) || !has_outputs(job.file, tally)) {
        left.push_back(job);
      } else if (tally) {
        tally_.add_bytes(*tally);
      }
    }
    finished_before_ = jobs_.size() - left.size();
    std::mutex adding;
    Pass{steps_, first, steps_.size(), options_, state_, context_}.copy(
        left, [&](const FileJob& job, const Tally& tally) {
          const std::string bytes = tally.to_bytes();
          state_.save_tally(job.file, job.basis, bytes);
          const std::lock_guard lock(adding);
          tally_.add_bytes(bytes);
        });
  }

  bool has_outputs(const FilterFile& file, const std::optional<std::string>& saved_tally) const {
    const bool has_kept = file_exists(file.output);
    const bool has_rejects = file.rejects.empty() || file_exists(file.rejects);
    if (!saved_tally || !is_one_document(file, options_)) return has_kept && has_rejects;
    Tally tally(steps_.size());
    tally.add_bytes(*saved_tally);
    return tally.kept() > 0 ? has_kept : has_rejects;
  }

  FilterStats gather() const {
    Tally all(steps_.size());
    for (const std::string& rank : context_.cluster.gather(tally_.to_bytes())) all.add_bytes(rank);
    FilterStats stats = all.stats(steps_);
    for (const uint64_t count : context_.cluster.gather_values(finished_before_))
      stats.finished_before += count;
    if (context_.cluster.rank() > 0) return stats;
    if (stats.finished_before > 0 && !state_.existed()) {
      context_.warn(
          message("outputs that $resume has taken on trust, and left out of the counts, "
                  "since nothing says how they were made: {}",
                  stats.finished_before));
    }
    if (all.kept_empty > 0 && std::any_of(steps_.begin(), steps_.end(), tests_anything)) {
      context_.warn(
          message("records that passed with an empty text: {}; the model gives them all one score, "
                  "so check $text_field or drop them first",
                  all.kept_empty));
    }
    return stats;
  }

  const Steps& steps_;
  const FilterOptions& options_;
  const Context& context_;
  RunState state_;
  std::vector<FileJob> jobs_;
  Tally tally_;
  uint64_t finished_before_ = 0;
};

}  // namespace

FilterStats filter_files(const Steps& steps, std::span<const std::string> paths,
                         const std::string& directory, const FilterOptions& options,
                         const Context& context) {
  check_request(steps, directory, options, context);
  const std::vector<FilterFile> files = plan_filter(paths, directory, options);
  const bool rereads = std::any_of(steps.begin(), steps.end(), has_top);
  for (const FilterFile& file : files) {
    if (rereads && is_stream(file.input)) {
      throw UsageError(
          "{}: $top reads its input twice, which a pipe cannot give; save it as a file",
          input_name(file.input));
    }
  }
  if (context.cluster.rank() == 0) warn_of_doubtful_files(files, directory, options, context);
  FilterStats stats = FilterRun(steps, files, directory, options, context).run();
  stats.files = files.size();
  if (!options.stats.empty() && context.cluster.rank() == 0) {
    OutputFile file(options.stats);
    file.write(stats_json(stats) + '\n');
    file.commit();
  }
  return stats;
}

}  // namespace wordkiln
