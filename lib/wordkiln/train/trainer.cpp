#include "wordkiln/train/trainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/formats/checkpoint.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/train/monitor.h"
#include "wordkiln/train/resume.h"
#include "wordkiln/train/runner.h"

namespace wordkiln {
namespace {

// Weights can blow up with no NaN in sight; the loss then ends far above where it began.
constexpr double kDivergedLossRatio = 3;

// The first perplexity among an epoch's scores, which is the one cost; NaN if there is none.
double cost_of(const EpochRecord& record) {
  for (const Score& score : record.validation) {
    if (score.metric == "perplexity") return score.value;
  }
  return NAN;
}

class TrainingLoop {
 public:
  TrainingLoop(Model& model, Plan plan, const Context& context)
      : model_(model),
        plan_(std::move(plan)),
        settings_(plan_.settings),
        context_(context),
        ranks_(context.cluster),
        epoch_steps_(std::reduce(plan_.chunk_steps.begin(), plan_.chunk_steps.end())),
        state_{.total_steps = epoch_steps_ * settings_.epochs},
        schedule_(Schedule::linear(settings_.learning_rate, state_.total_steps, settings_.l1,
                                   settings_.l2, settings_.final_rate)),
        monitor_(plan_, state_.total_steps, context) {
    for (Table& table : plan_.tables) {
      auto& stamps =
          stamps_.emplace_back(table.decays && schedule_.decays() ? table.weights.rows() : 0);
      tables_.push_back({SparseSgd<float>(table.weights.view(), stamps, schedule_)});
    }
    model_.metadata["version"] = WORDKILN_VERSION;
    model_.metadata["isa"] = current_isa();
    model_.metadata[kInputHashKey] = fmt::format("{:016x}", plan_.input_hash);
  }

  void train() {
    if (settings_.resume) {
      if (std::optional<Model> checkpoint = load_checkpoint(settings_.checkpoint))
        restore(*checkpoint);
    }
    if (keeps_checkpoint()) context_.listener().protect_work();
    // A run that was stopped while it validated has that left to do.
    if (plan_.validate && !model_.history.empty() && model_.history.back().validation.empty() &&
        state_.chunks_done == 0)
      validate();
    const auto runner = make_runner();
    while (!is_finished()) {
      train_epoch(*runner);
      record_epoch();
      const size_t every = settings_.checkpoint_every.epochs;
      if (!is_finished()) pause(every > 0 && state_.epoch % every == 0);
    }
    hand_over();
  }

 private:
  std::unique_ptr<Runner> make_runner() {
    const RunSetup setup{plan_,
                         tables_,
                         schedule_,
                         settings_.seed,
                         context_.thread_count(),
                         settings_.deterministic};
    if (ranks_.size() == 1) return make_local_runner(setup);

    std::string start = fmt::format("{} {} {} {}", plan_.input_hash, state_.step,
                                    state_.total_steps, static_cast<int>(model_.options.loss));
    for (const Table& table : plan_.tables) {
      start += fmt::format(" {}x{}", table.weights.rows(), table.weights.cols());
    }
    if (!ranks_.agree(start)) {
      throw Error(
          "the ranks differ in their input, checkpoint or model; all must read the same files, on "
          "the same kind of CPU");
    }
    return make_cluster_runner(setup, ranks_);
  }

  bool keeps_checkpoint() const { return !settings_.checkpoint.empty(); }
  bool stops_early() const { return plan_.patience > 0 && best_epoch() > 0; }
  bool is_finished() const {
    return state_.epoch >= settings_.epochs ||
           (stops_early() && state_.epoch >= best_epoch() + plan_.patience);
  }

  // Counts from 1; 0 before any epoch has been scored.
  size_t best_epoch() const {
    size_t best = 0;
    double lowest = INFINITY;
    for (const EpochRecord& record : model_.history) {
      if (!(cost_of(record) < lowest)) continue;
      lowest = cost_of(record);
      best = record.epoch;
    }
    return best;
  }

  std::vector<ChunkVisit> epoch_visits() const {
    std::vector<ChunkVisit> visits(plan_.chunk_steps.size());
    for (size_t i = 0; i < visits.size(); ++i) visits[i] = {state_.epoch, i, 0};
    Random(~settings_.seed, state_.epoch).shuffle(visits);
    uint64_t step = state_.epoch * epoch_steps_;
    for (ChunkVisit& visit : visits) {
      visit.first_step = std::exchange(step, step + plan_.chunk_steps[visit.chunk]);
    }
    return visits;
  }

  // The first of `visits`, as many as threads may share.
  std::span<const ChunkVisit> side_by_side(std::span<const ChunkVisit> visits) const {
    if (settings_.deterministic || ranks_.size() > 1) return visits;
    constexpr uint64_t kStepsPerSerialStep = 32;
    const uint64_t serial = std::min(plan_.serial_steps, state_.total_steps / kStepsPerSerialStep);
    while (visits.size() > 1 && visits.back().first_step + serial > state_.total_steps)
      visits = visits.first(visits.size() - 1);
    return visits;
  }

  void train_epoch(Runner& runner) {
    const std::vector<ChunkVisit> visits = epoch_visits();
    monitor_.start_epoch(state_.epoch, state_.step, {state_.loss_sum, state_.loss_targets});
    while (state_.chunks_done < visits.size()) {
      state_.chunks_done +=
          runner.run(side_by_side(std::span(visits).subspan(state_.chunks_done)), monitor_);
      if (state_.chunks_done == visits.size()) break;
      state_.step = visits[state_.chunks_done].first_step;
      state_.loss_sum = monitor_.epoch_loss().loss;
      state_.loss_targets = monitor_.epoch_loss().targets;
      pause(false);
    }
    ++state_.epoch;
    state_.step = state_.epoch * epoch_steps_;
    state_.chunks_done = 0;
    state_.loss_sum = state_.loss_targets = 0;
  }

  void record_epoch() {
    EpochRecord record{state_.epoch, monitor_.epoch_loss().mean()};
    if (is_finished() && plan_.untrained_loss > 0 &&
        record.loss > kDivergedLossRatio * plan_.untrained_loss) {
      throw_diverged(settings_);
    }
    model_.history.push_back(std::move(record));
    if (plan_.validate) validate();
  }

  void validate() {
    // Validation reads copies, so that it cannot change the run by even a rounding.
    for (size_t t = 0; t < tables_.size(); ++t) {
      model_.tensors[plan_.tables[t].name] = tables_[t].sgd.decays() ? copy_of(t) : view_of(t);
    }
    std::optional<std::vector<Score>> scores;
    try {
      scores = plan_.validate(model_, context_);
    } catch (const Interrupted&) {  // the stop still stands, and `pause` obeys it on all ranks
    }
    if (ranks_.any(!scores)) pause(false);
    // Ranks that differed in the last bit could stop at different epochs.
    for (Score& score : scores.value()) score.value = ranks_.gather_values(score.value).front();
    model_.history.back().validation = std::move(scores).value();
    note_scores(model_.history.back());
    if (stops_early() && best_epoch() == state_.epoch) keep_as_best();
    for (const Table& table : plan_.tables) model_.tensors.erase(table.name);
  }

  // A table that decays has just been copied for validation.
  void keep_as_best() {
    state_.best.clear();
    for (size_t t = 0; t < tables_.size(); ++t) {
      const std::string& name = plan_.tables[t].name;
      state_.best[name] = tables_[t].sgd.decays() ? model_.tensor(name) : copy_of(t);
    }
  }

  void note_scores(const EpochRecord& record) const {
    std::string line =
        fmt::format("epoch {}/{}: loss {:.4f}", record.epoch, settings_.epochs, record.loss);
    std::string_view file;
    for (const Score& score : record.validation) {
      if (std::exchange(file, score.file) == score.file) continue;  // the first sums a file up
      line += fmt::format(", {} {} {:.5g}", printable(score.file), score.metric, score.value);
    }
    context_.note(line);
  }

  Tensor view_of(size_t table) const { return Tensor::of<float>(tables_[table].sgd.weights()); }
  Tensor copy_of(size_t table) const {
    return Tensor::of(tables_[table].sgd.caught_up_table(state_.step));
  }

  // Between chunks: writes a checkpoint if one is due, and ends the run if it was asked to stop.
  void pause(bool epoch_checkpoint) {
    const bool stop = ranks_.any(context_.stop_requested());
    if (keeps_checkpoint() &&
        ranks_.any(stop || epoch_checkpoint || monitor_.checkpoint_is_due())) {
      if (ranks_.rank() == 0) save_checkpoint();
      ranks_.gather("");  // the others wait, so that all clocks restart together
      monitor_.restart_checkpoint_clock();
    }
    if (!stop) return;
    if (!keeps_checkpoint()) throw Interrupted("stopped");
    throw Interrupted("stopped and saved to {}; run again with $resume to go on",
                      printable(settings_.checkpoint));
  }

  void save_checkpoint() {
    Model checkpoint = model_;
    TrainerState state = state_;
    for (size_t t = 0; t < tables_.size(); ++t) {
      checkpoint.tensors[plan_.tables[t].name] = view_of(t);
      if (tables_[t].sgd.decays()) state.stamps[plan_.tables[t].name] = Tensor::of(stamps_[t]);
    }
    attach_state(checkpoint, state);
    checkpoint.progress = static_cast<double>(state.step) / static_cast<double>(state.total_steps);
    save_model(checkpoint, settings_.checkpoint);
  }

  void restore(Model& checkpoint) {
    TrainerState state = take_state(checkpoint, model_, plan_, state_.total_steps);
    for (size_t t = 0; t < tables_.size(); ++t) {
      const Table& table = plan_.tables[t];
      copy_rows(checkpoint.tensor(table.name).matrix<float>(), tables_[t].sgd.weights());
      if (!tables_[t].sgd.decays()) continue;
      const auto stamps = state.stamps[table.name].list<uint64_t>();
      std::copy(stamps.begin(), stamps.end(), stamps_[t].begin());
    }
    state.stamps.clear();
    state_ = std::move(state);
    model_.history = checkpoint.history;
    for (const char* key : {"version", "isa"}) {
      if (!settings_.deterministic || checkpoint.metadata[key] == model_.metadata[key]) continue;
      context_.warn(fmt::format(
          "the checkpoint has {} {}, so this run will not match an unbroken one bit for bit", key,
          quote(checkpoint.metadata[key])));
    }
    context_.note(fmt::format("resuming from {} at {:.1f}%", printable(settings_.checkpoint),
                              100 * checkpoint.progress));
  }

  void hand_over() {
    if (!state_.best.empty()) {
      context_.note(fmt::format("keeping epoch {}, the best on validation", best_epoch()));
      for (const auto& [name, weights] : state_.best) model_.tensors[name] = weights;
      return;
    }
    for (size_t t = 0; t < tables_.size(); ++t) {
      tables_[t].sgd.catch_up_all(state_.step);
      const MatrixView<float> weights = tables_[t].sgd.weights();
      for (size_t id = 0; id < weights.rows; ++id) {
        if (!std::isfinite(vector_ops<float>().dot(weights.row(id), weights[id]))) {
          throw_diverged(settings_);
        }
      }
      model_.tensors[plan_.tables[t].name] = Tensor::of(std::move(plan_.tables[t].weights));
    }
  }

  Model& model_;
  Plan plan_;
  const LoopSettings& settings_;
  const Context& context_;
  Cluster ranks_;
  uint64_t epoch_steps_;
  TrainerState state_;
  Schedule schedule_;
  Monitor monitor_;
  std::vector<std::vector<uint64_t>> stamps_;
  std::vector<LiveTable> tables_;
};

}  // namespace

size_t table_copies(const Plan& plan, const Context& context) {
  const bool decays = plan.settings.l1 > 0 || plan.settings.l2 > 0;
  size_t copies = 1;
  if (context.cluster.size() > 1) ++copies;          // the rows that the ranks last agreed on
  if (plan.validate && decays) ++copies;             // with their decay applied
  if (plan.validate && plan.patience > 0) ++copies;  // the best epoch's
  return copies;
}

void run_training(Model& model, Plan plan, const Context& context) {
  TrainingLoop(model, std::move(plan), context).train();
}

}  // namespace wordkiln
