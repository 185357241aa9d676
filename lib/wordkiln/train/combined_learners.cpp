#include "wordkiln/train/combined_learners.h"

#include <numeric>
#include <utility>

namespace wordkiln {
namespace {

// A worker starts its encoder before its loss, so the encoder chooses for both.
struct Turn {
  std::vector<Learner> learners;
  Learner* current = nullptr;
};

class EncoderInTurn final : public Encoder {
 public:
  explicit EncoderInTurn(std::shared_ptr<Turn> turn) : turn_(std::move(turn)) {}

  void start(const ChunkVisit& visit, Random& random) override {
    ChunkVisit own = visit;
    own.chunk /= turn_->learners.size();
    turn_->current = &turn_->learners[visit.chunk % turn_->learners.size()];
    current().start(own, random);
  }
  bool next(Block& block, Random& random, PrefetchQueue& queue) override {
    return current().next(block, random, queue);
  }
  void forward(const Block& block, MatrixView<float> hidden) override {
    current().forward(block, hidden);
  }
  void backward(const Block& block, MatrixView<const float> change) override {
    current().backward(block, change);
  }

 private:
  Encoder& current() const { return *turn_->current->encoder; }

  std::shared_ptr<Turn> turn_;
};

// Passes every call on to another loss.
class ForwardingLoss : public Loss {
 public:
  void start(Random& random) override { inner().start(random); }
  void prepare(Block& block, Random& random, PrefetchQueue& queue) override {
    inner().prepare(block, random, queue);
  }
  void train(const LossStep& step) override { inner().train(step); }
  double count_targets(const Block& block) const override { return inner().count_targets(block); }

 private:
  virtual Loss& inner() const = 0;
};

class LossInTurn final : public ForwardingLoss {
 public:
  explicit LossInTurn(std::shared_ptr<Turn> turn) : turn_(std::move(turn)) {}

 private:
  Loss& inner() const override { return *turn_->current->loss; }

  std::shared_ptr<Turn> turn_;
};

// Measuring a block's loss costs several times as much as training it.
class SummingLoss final : public ForwardingLoss {
 public:
  SummingLoss(std::unique_ptr<Loss> loss, double& sum) : loss_(std::move(loss)), sum_(sum) {}

  void train(const LossStep& step) override {
    const bool is_early = blocks_ < kAllMeasured;
    const bool measures = is_early || blocks_ % kBlocksPerMeasurement == 0;
    ++blocks_;
    if (!measures) return loss_->train(step);
    double loss = 0;
    loss_->train({step.block, step.hidden, step.change, step.rate, step.ahead, &loss});
    if (step.loss != nullptr) *step.loss += loss;
    sum_ += is_early ? loss : kBlocksPerMeasurement * loss;
  }

 private:
  static constexpr uint64_t kAllMeasured = 4096;
  static constexpr uint64_t kBlocksPerMeasurement = 17;

  Loss& inner() const override { return *loss_; }

  std::unique_ptr<Loss> loss_;
  double& sum_;
  uint64_t blocks_ = 0;
};

}  // namespace

void take_turns(std::vector<MakeLearner> makers, Plan& plan) {
  std::vector<uint64_t> steps;
  for (const uint64_t chunk : plan.chunk_steps) steps.insert(steps.end(), makers.size(), chunk);
  plan.chunk_steps = std::move(steps);
  plan.held_chunks.clear();
  plan.make_learner = [makers = std::move(makers)](std::span<RowAccess* const> tables) {
    const auto turn = std::make_shared<Turn>();
    for (const MakeLearner& make : makers) turn->learners.push_back(make(tables));
    return Learner{std::make_unique<EncoderInTurn>(turn), std::make_unique<LossInTurn>(turn)};
  };
}

void LossSum::watch(Plan& plan) {
  plan.make_learner = [this, make = plan.make_learner](std::span<RowAccess* const> tables) {
    Learner learner = make(tables);
    const std::lock_guard lock(mutex_);
    learner.loss = std::make_unique<SummingLoss>(std::move(learner.loss), sums_.emplace_back());
    return learner;
  };
}

double LossSum::estimate() const { return std::reduce(sums_.begin(), sums_.end()); }

}  // namespace wordkiln
