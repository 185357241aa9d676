// Trains a chunk with each window encoder and loss, then does the same blocks again with the
// checked kernels and the dense update. Each row has a rate of its own, which decay must ignore.
#include <doctest/doctest.h>

#include <numeric>
#include <optional>
#include <set>

#include "tests/support/arrays.h"
#include "tests/support/dense_sgd.h"
#include "tests/support/isas.h"
#include "wordkiln/encoders/window_encoders.h"
#include "wordkiln/kernels/cross_entropy.h"
#include "wordkiln/kernels/hsigmoid.h"
#include "wordkiln/kernels/logistic.h"
#include "wordkiln/kernels/sampled_logits.h"
#include "wordkiln/kernels/sparse_product.h"
#include "wordkiln/losses/hsigmoid.h"
#include "wordkiln/losses/negative_sampling.h"
#include "wordkiln/losses/sampled_softmax.h"
#include "wordkiln/optim/shared_rows.h"
#include "wordkiln/options/options.h"
#include "wordkiln/train/worker.h"
#include "wordkiln/trees/binary_trees.h"

namespace wordkiln {
namespace {

constexpr size_t kWords = 23;
constexpr size_t kDim = 13;
constexpr size_t kSteps = 90;
constexpr size_t kNegatives = 3;
constexpr size_t kSamples = 7;
constexpr double kL1 = 0.002;
constexpr double kL2 = 0.03;

std::vector<float> random_rates(uint64_t seed) {
  Random random(seed);
  return random_array<float>({kWords}, random, 0.2, 2).values;
}
const std::vector<float> kInputRates = random_rates(1);
const std::vector<float> kOutputRates = random_rates(2);

void add_at_rates(const Array<double>& changes, std::span<const float> rates,
                  Array<double>& table) {
  for (size_t at = 0; at < kWords * kDim; ++at) {
    table.values[at] += rates[at / kDim] * changes.values[at];
  }
}

using Layer = LinearLayer<double>;
// The gradients that one target of an example adds.
using TargetKernel = std::function<LayerGradients<double>(const Layer&, const Block&,
                                                          size_t example, int64_t target)>;
using EncoderMaker = std::function<std::unique_ptr<Encoder>(const WindowEncoding&, RowAccess&)>;
using LossMaker = std::function<std::unique_ptr<Loss>(RowAccess&)>;

class RecordingLoss final : public Loss {
 public:
  RecordingLoss(std::unique_ptr<Loss> loss, std::vector<Block>& blocks)
      : loss_(std::move(loss)), blocks_(blocks) {}
  void start(Random& random) override { loss_->start(random); }
  void prepare(Block& block, Random& random, PrefetchQueue& queue) override {
    loss_->prepare(block, random, queue);
    blocks_.push_back(block);
  }
  void train(const LossStep& step) override { loss_->train(step); }

 private:
  std::unique_ptr<Loss> loss_;
  std::vector<Block>& blocks_;
};

// Three records of random words, as one chunk.
struct SmallCorpus {
  SmallCorpus() {
    Random random(3);
    for (size_t at = 1; at <= kSteps; ++at) {
      ids.push_back(random.below(1 + random.below(kWords)));
      ++counts[ids.back()];
      if (at % 30 == 0) ids.push_back(Corpus::kRecordEnd);
    }
    corpus = {.ids = ids, .chunks = {{0, ids.size(), kSteps, 0}}};
  }
  std::vector<uint32_t> ids;
  std::vector<uint64_t> counts = std::vector<uint64_t>(kWords, 1);
  Corpus corpus;
};

struct Outcome {
  std::vector<Array<double>> tables;  // input and output
  std::vector<Block> blocks;
};

Outcome untrained() {
  Random random(4);
  return {
      {random_array<double>({kWords, kDim}, random), random_array<double>({kWords, kDim}, random)}};
}

const Schedule& schedule() {
  static const Schedule falling = Schedule::linear(0.1, kSteps, kL1, kL2);
  return falling;
}

Outcome train(const WindowEncoding& encoding, const EncoderMaker& encoder, const LossMaker& loss) {
  Outcome outcome = untrained();
  Matrix<float> tables[] = {{kWords, kDim}, {kWords, kDim}};
  std::vector<uint64_t> stamps[] = {std::vector<uint64_t>(kWords), std::vector<uint64_t>(kWords)};
  const SparseSgd<float> sgds[] = {{tables[0].view(), stamps[0], schedule()},
                                   {tables[1].view(), stamps[1], schedule()}};
  for (size_t at = 0; at < 2 * kWords; ++at) {
    std::copy_n(outcome.tables[at % 2].matrix()[at / 2], kDim, tables[at % 2][at / 2]);
  }
  SharedRows input(sgds[0], {});
  SharedRows output(sgds[1], {});
  Learner learner{encoder(encoding, input),
                  std::make_unique<RecordingLoss>(loss(output), outcome.blocks)};
  Worker(std::move(learner), kDim, schedule(), 5).train({0, 0, 0});
  for (const auto& sgd : sgds) sgd.catch_up_all(kSteps);
  for (size_t at = 0; at < 2 * kWords; ++at) {
    std::copy_n(tables[at % 2][at / 2], kDim, outcome.tables[at % 2].matrix()[at / 2]);
  }
  return outcome;
}

// Negative sampling gives each target back the chance part of its block's mean sample, in
// proportion to the mean pull of the block's targets.
class SampleCorrection {
 public:
  void add(const Block& block, const Layer& layer, double rate, MatrixView<double> change) {
    double pull = 0;
    for (size_t i = 0; i < block.size(); ++i) {
      for (const uint32_t target : block.targets[i]) {
        const double z =
            std::inner_product(layer.x[i], layer.x[i] + kDim, layer.weights[target], 0.0);
        pull += rate / (1 + std::exp(z)) / block.targets.ids.size();
      }
    }
    for (size_t d = 0; d < kDim; ++d) {
      double mean = 0;
      for (const uint32_t sample : block.samples) mean += layer.weights[sample][d] / kSamples;
      for (size_t i = 0; blocks_ > 0 && i < block.size(); ++i) {
        change[i][d] += pull * block.targets[i].size() * (mean - earlier_means_[d] / blocks_);
      }
      earlier_means_[d] += mean;
    }
    ++blocks_;
  }

 private:
  Numbers earlier_means_ = Numbers(kDim);
  double blocks_ = 0;
};

void add_block_step(const Block& block, const TargetKernel& kernel,
                    std::optional<SampleCorrection>& correction, Outcome& model) {
  const Numbers shares = numbers(block.inputs.values);
  SparseView<double> inputs{block.size(), kWords, block.inputs.offsets, block.inputs.ids, shares};
  auto hidden = Array<double>::zeros({block.size(), kDim});
  sparse_product(inputs, std::as_const(model.tables[0]).matrix(), hidden.matrix());

  const Array<double> output = model.tables[1];
  const double rate = schedule().rate(block.step);
  auto change = Array<double>::zeros(hidden.shape);
  auto output_changes = Array<double>::zeros(output.shape);
  auto input_changes = output_changes;
  for (size_t i = 0; i < block.size(); ++i) {
    for (const uint32_t target : block.targets[i]) {
      auto gradients = kernel({hidden.matrix().slice(i, 1), output.matrix()}, block, i, target);
      for (size_t d = 0; d < kDim; ++d) change.matrix()[i][d] -= rate * gradients.x.values[d];
      for (double& value : gradients.weights.values) value *= -rate;
      add_to_dense(gradients.weights, output_changes.matrix());
    }
  }
  if (correction) correction->add(block, {hidden.matrix(), output.matrix()}, rate, change.matrix());
  inputs.values = {};  // as in word2vec, each input row gets the whole change
  sparse_product(inputs, std::as_const(change).matrix(), input_changes.matrix(),
                 {.transpose_a = true});
  add_at_rates(input_changes, kInputRates, model.tables[0]);
  add_at_rates(output_changes, kOutputRates, model.tables[1]);
}

void check_against_kernels(const SmallCorpus& text, const LossMaker& loss,
                           const TargetKernel& kernel,
                           const std::optional<SampleCorrection>& fresh_correction = {}) {
  WindowEncoding encoding{
      {&text.corpus, keep_thresholds(text.counts, 0.05), 3}, {16, 4}, {}, kInputRates};
  for (const EncoderMaker& encoder : {EncoderMaker(make_skipgram), EncoderMaker(make_cbow)}) {
    const std::vector<Block> blocks = train(encoding, encoder, loss).blocks;
    REQUIRE(blocks.size() > 3);
    Outcome expected = untrained();
    std::optional<SampleCorrection> correction = fresh_correction;
    for (uint64_t step = 0; step < kSteps; ++step) {
      for (const Block& block : blocks) {
        if (block.step == step) add_block_step(block, kernel, correction, expected);
      }
      for (Array<double>& table : expected.tables) {
        for (double& w : table.values)
          w = oracle::dense_step(w, 0, schedule().rate(step), kL1, kL2);
      }
    }
    for_each_isa([&] {
      const Outcome trained = train(encoding, encoder, loss);
      CHECK(largest_error(trained.tables[0].values, expected.tables[0].values) < kRounding<float>);
      CHECK(largest_error(trained.tables[1].values, expected.tables[1].values) < kRounding<float>);
    });
  }
}

bool is_target(const Block& block, size_t example, uint32_t id) {
  return std::count(block.targets[example].begin(), block.targets[example].end(), id) > 0;
}

const Numbers kUnitUpstream = {1};

}  // namespace

TEST_CASE("negative sampling trains as the logistic kernel and the dense update") {
  const SmallCorpus text;
  const Noise noise(text.counts, 0.75);
  check_against_kernels(
      text,
      [&](RowAccess& rows) {
        return make_negative_sampling(rows, {&noise, kNegatives, kSamples, 0, kOutputRates});
      },
      [](const Layer& layer, const Block& block, size_t i, int64_t target) {
        const Shape shape = {1, 1 + kSamples};
        LogisticTerms<double> terms{{target}, {shape, {1}}, {shape, {1}}};
        for (const uint32_t sample : block.samples) {
          terms.ids.push_back(sample);
          terms.targets.values.push_back(0);
          terms.weights.values.push_back(is_target(block, i, sample) ? 0
                                                                     : 1.0 * kNegatives / kSamples);
        }
        return logistic_gradients(layer, terms, logistic(layer, terms).z, kUnitUpstream);
      },
      SampleCorrection());
}

TEST_CASE("the hierarchical sigmoid trains as its kernel and the dense update") {
  const SmallCorpus text;
  const IdGroups tree = balanced_tree(kWords).paths();
  check_against_kernels(
      text, [&](RowAccess& rows) { return make_hsigmoid(rows, tree, kOutputRates); },
      [](const Layer& layer, const Block&, size_t, int64_t target) {
        const TreePaths paths = default_paths({&target, 1}, kWords);
        return hsigmoid_gradients(layer, paths, hsigmoid(layer, paths).z, kUnitUpstream);
      });
}

TEST_CASE("sampled softmax trains as the sampled-logits kernel and the dense update") {
  const SmallCorpus text;
  const Candidates candidates(Noise(text.counts, 0.75), kSamples);
  check_against_kernels(
      text, [&](RowAccess& rows) { return make_sampled_softmax(rows, candidates, kOutputRates); },
      [&](const Layer& layer, const Block& block, size_t i, int64_t target) {
        Samples<double> samples{{{1, 1}, {target}}, {{}, {target}}};
        for (const uint32_t sample : block.samples) {
          if (!is_target(block, i, sample)) samples.ids.values.push_back(sample);
        }
        for (const int64_t id : samples.ids.values) {
          samples.q.values.push_back(1 -
                                     std::pow(1 - candidates.noise.probabilities()[id], kSamples));
        }
        samples.q.shape = samples.ids.shape = {1, samples.ids.values.size()};
        auto deltas =
            cross_entropy(sampled_logits(layer, samples), samples.targets()).probabilities;
        cross_entropy_gradient(deltas, samples.targets(), {{1, 1}, {1}}, deltas);
        return sampled_logits_gradients(layer, samples, deltas);
      });
}

TEST_CASE("CBOW in two stages trains as plain CBOW") {
  const SmallCorpus text;
  const IdGroups tree = huffman_tree(text.counts).paths();
  const LossMaker loss = [&](RowAccess& rows) { return make_hsigmoid(rows, tree); };
  for (const size_t examples : {size_t{1}, kSteps}) {  // at these, both make the same blocks
    const WindowEncoding encoding{{&text.corpus, keep_thresholds(text.counts, 0), 3},
                                  {examples, 4}};
    const Outcome plain = train(encoding, make_cbow, loss);
    const Outcome staged = train(
        encoding,
        [](auto& settings, auto& rows) { return make_weighted_cbow(settings, rows, nullptr); },
        loss);
    CHECK(largest_error(staged.tables[0].values, plain.tables[0].values) < kRounding<float>);
  }
}

TEST_CASE("skip-gram pairs each word with all of its record, once, however it is split") {
  const std::vector<uint32_t> ids = {
      0, 1, 2, 3, 4, 5, 6, Corpus::kRecordEnd, 7, Corpus::kRecordEnd};
  const Corpus corpus{.ids = ids, .chunks = {{0, ids.size(), 8, 0}}};
  const std::vector<uint64_t> counts(kWords, 1);
  const WindowEncoding encoding{{&corpus, keep_thresholds(counts, 0), kWholeRecord}, {3, 4}};
  const IdGroups tree = huffman_tree(counts).paths();
  const LossMaker loss = [&](RowAccess& rows) { return make_hsigmoid(rows, tree); };
  std::multiset<std::pair<uint32_t, uint32_t>> pairs;
  for (const Block& block : train(encoding, make_skipgram, loss).blocks) {
    for (size_t i = 0; i < block.size(); ++i) {
      CHECK(block.targets[i].size() <= 4);
      for (const uint32_t target : block.targets[i]) pairs.emplace(block.inputs[i][0], target);
    }
  }
  decltype(pairs) expected;
  for (uint32_t pair = 0; pair < 49; ++pair) {
    if (pair / 7 != pair % 7) expected.emplace(pair / 7, pair % 7);
  }
  CHECK(pairs == expected);
}

}  // namespace wordkiln
