#include "wordkiln/formats/checkpoint.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/optim/sparse_sgd.h"

namespace wordkiln {
namespace {

constexpr const char* kPosition = "trainer.position";
constexpr const char* kLoss = "trainer.loss";
constexpr std::string_view kStampsPrefix = "trainer.stamps.";
constexpr std::string_view kBestPrefix = "trainer.best.";

// Far above any run, and low enough for arithmetic on steps not to overflow.
constexpr uint64_t kMostSteps = uint64_t{1} << 62;

void require_intact(bool intact) {
  if (!intact) throw Error("the checkpoint's state does not fit its tables; the file is damaged");
}

std::map<std::string, Tensor> take_prefixed(Model& model, std::string_view prefix) {
  std::map<std::string, Tensor> taken;
  for (const auto& [name, tensor] : model.tensors) {
    if (name.starts_with(prefix)) taken[name.substr(prefix.size())] = tensor;
  }
  std::erase_if(model.tensors, [&](const auto& entry) { return entry.first.starts_with(prefix); });
  return taken;
}

}  // namespace

void attach_state(Model& model, const TrainerState& state) {
  model.tensors[kPosition] =
      Tensor::of(std::vector{state.epoch, state.chunks_done, state.step, state.total_steps});
  model.tensors[kLoss] = Tensor::of(std::vector{state.loss_sum, state.loss_targets});
  for (const auto& [table, stamps] : state.stamps) {
    model.tensors[std::string(kStampsPrefix) + table] = stamps;
  }
  for (const auto& [table, weights] : state.best) {
    model.tensors[std::string(kBestPrefix) + table] = weights;
  }
}

bool has_state(const Model& model) { return model.tensors.contains(kPosition); }

TrainerState detach_state(Model& model) {
  const auto position = model.tensor(kPosition).list<uint64_t>();
  const auto loss = model.tensor(kLoss).list<double>();
  require_intact(position.size() == 4 && loss.size() == 2);
  TrainerState state{position[0], position[1], position[2], position[3], loss[0], loss[1]};
  model.tensors.erase(kPosition);
  model.tensors.erase(kLoss);
  state.stamps = take_prefixed(model, kStampsPrefix);
  state.best = take_prefixed(model, kBestPrefix);

  require_intact(state.step <= state.total_steps && state.total_steps < kMostSteps);
  for (const auto& [table, tensor] : state.stamps) {
    const auto stamps = tensor.list<uint64_t>();
    require_intact(stamps.size() == model.tensor(table).matrix<float>().rows);
    require_intact(
        std::all_of(stamps.begin(), stamps.end(), [&](uint64_t at) { return at <= state.step; }));
  }
  for (const auto& [table, weights] : state.best) {
    require_intact(weights.shape == model.tensor(table).shape);
  }
  return state;
}

void apply_pending_decay(Model& model) {
  if (!has_state(model)) return;
  const TrainerState state = detach_state(model);
  if (state.stamps.empty()) return;
  const Options& options = model.options;
  const Schedule schedule = Schedule::linear(options.lr, state.total_steps, options.l1, options.l2);
  for (const auto& [table, tensor] : state.stamps) {
    const auto raw = model.tensor(table).matrix<float>();
    Matrix<float> weights(raw.rows, raw.cols);
    copy_rows(raw, weights.view());
    std::vector stamps(tensor.list<uint64_t>().begin(), tensor.list<uint64_t>().end());
    SparseSgd<float>(weights.view(), stamps, schedule).catch_up_all(state.step);
    model.tensors[table] = Tensor::of(std::move(weights));
  }
}

}  // namespace wordkiln
