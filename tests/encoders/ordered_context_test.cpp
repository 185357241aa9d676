#include "wordkiln/encoders/ordered_context.h"

#include <doctest/doctest.h>

#include <deque>
#include <numeric>

#include "tests/support/arrays.h"
#include "tests/support/dense_sgd.h"
#include "tests/support/isas.h"
#include "wordkiln/kernels/cross_entropy.h"
#include "wordkiln/kernels/hsigmoid.h"
#include "wordkiln/kernels/sampled_logits.h"
#include "wordkiln/kernels/sparse_product.h"
#include "wordkiln/losses/hsigmoid.h"
#include "wordkiln/losses/sampled_softmax.h"
#include "wordkiln/losses/softmax.h"
#include "wordkiln/optim/shared_rows.h"
#include "wordkiln/trees/binary_trees.h"

namespace wordkiln {
namespace {

constexpr size_t kWords = 7;
constexpr uint32_t kEnd = 0;
constexpr uint32_t kBreak = Corpus::kRecordEnd;
constexpr ContextShape kShape{.window = 2, .dim = 5, .hidden = 7};
constexpr double kRate = 0.1;
constexpr double kL1 = 0.01;
constexpr double kL2 = 0.2;

// The input table, the layer, the projection and the output table.
using Tables = std::vector<Array<double>>;
using LossMaker = std::function<std::unique_ptr<Loss>(RowAccess&)>;
// The loss of one target, by the checked kernels. The layer has one example.
using TargetLoss = std::function<double(const LinearLayer<double>&, const Block&, int64_t target)>;

Tables untrained() {
  Random random(1);
  return {random_array<double>({kWords, kShape.dim}, random),
          random_array<double>({kShape.hidden, kShape.features()}, random),
          random_array<double>({kShape.hidden, kShape.dim}, random),
          random_array<double>({kWords, kShape.dim}, random, -0.3, 0.3)};
}

Numbers plain_context(const Tables& tables, const double* features) {
  Numbers out(kShape.dim);
  for (size_t unit = 0; unit < kShape.hidden; ++unit) {
    const auto weights = tables[1].matrix().row(unit);
    const double z = std::inner_product(weights.begin(), weights.end(), features, 0.0);
    for (size_t d = 0; d + 1 < kShape.dim; ++d) {
      out[d] += std::max(z, 0.0) * tables[2].matrix()[unit][d];
    }
  }
  const double length = std::sqrt(std::inner_product(out.begin(), out.end(), out.begin(), 1.0));
  for (double& value : out) value *= 6 / length;
  out.back() = 1;
  return out;
}

double block_loss(const Tables& tables, const Block& block, const TargetLoss& target_loss) {
  const IdGroups& inputs = block.inputs;
  auto features = Array<double>::zeros({inputs.size(), kShape.dim});
  sparse_product<double>(
      {inputs.size(), kWords, inputs.offsets, inputs.ids, numbers(inputs.values)},
      tables[0].matrix(), features.matrix());
  double loss = 0;
  for (size_t i = 0; i < block.size(); ++i) {
    const Numbers context = plain_context(tables, &features.values[i * kShape.features()]);
    for (const uint32_t target : block.targets[i]) {
      loss += block.weights[i] *
              target_loss({{context.data(), 1, kShape.dim}, tables[3].matrix()}, block, target);
    }
  }
  return loss;
}

// Tables as the trainer holds them.
struct Training {
  Training() {
    for (const Array<double>& table : untrained()) {
      Matrix<float>& rows = weights.emplace_back(table.rows(), table.cols());
      for (size_t id = 0; id < rows.rows(); ++id)
        std::ranges::copy(table.matrix().row(id), rows[id]);
      access.emplace_back(SparseSgd<float>(rows.view(), stamps.emplace_back(rows.rows()), schedule),
                          std::span<uint8_t>());
    }
  }
  Numbers after_one_step(size_t table) {
    const MatrixView<float> rows = access[table].fetch_all(1);
    Numbers values;
    for (size_t id = 0; id < rows.rows; ++id)
      values.insert(values.end(), rows[id], rows[id] + rows.cols);
    return values;
  }

  Schedule schedule{{kRate}, kL1, kL2};
  std::deque<Matrix<float>> weights;
  std::deque<std::vector<uint64_t>> stamps;
  std::deque<SharedRows> access;
};

void check_block_step(
    const LossMaker& make_loss, const TargetLoss& target_loss,
    const std::function<void(Block&)>& alter = [](Block&) {}) {
  const std::vector<uint32_t> ids{1, 2, 3, 2, 6, 5, kBreak, 4, kBreak};
  const Corpus corpus{.ids = ids, .chunks = {{0, ids.size(), 7, 0}}};
  for_each_isa([&] {
    Training training;
    auto& access = training.access;
    const auto encoder =
        make_ordered_context({&corpus, kShape, kEnd, 16}, {access[0], access[1], access[2]});
    const auto loss = make_loss(access[3]);
    Random random(2);
    PrefetchQueue queue;
    Block block;
    encoder->start({}, random);
    REQUIRE(encoder->next(block, random, queue));
    REQUIRE(block.size() == ids.size());
    alter(block);
    loss->prepare(block, random, queue);
    Matrix<float> hidden(block.size(), 16), change(block.size(), 16);
    double measured = 0;
    encoder->forward(block, hidden.view());
    loss->train({block, hidden.view(), change.view(), kRate, queue, &measured});
    encoder->backward(block, change.view());

    Tables tables = untrained();
    const auto total = [&] { return block_loss(tables, block, target_loss); };
    CHECK(measured == doctest::Approx(total()));
    for (size_t t = 0; t < tables.size(); ++t) {
      Numbers expected = finite_differences(tables[t].values, total);
      for (size_t k = 0; k < expected.size(); ++k) {
        expected[k] = oracle::dense_step(tables[t].values[k], expected[k], kRate, kL1, kL2);
      }
      CHECK(largest_error(training.after_one_step(t), expected) < kRounding<float>);
    }
  });
}

}  // namespace

TEST_CASE("a context has the last words in order, then a fading sum, all of its own record") {
  const std::vector<uint32_t> ids{9, kBreak, 1, 2, 3, 4};
  IdGroups contexts;
  append_context(ids, 2, kEnd, contexts);
  append_context(std::span(ids).first(3), 2, kEnd, contexts);
  CHECK(numbers(contexts.ids) == Numbers{4, 3, 2, 1, 1, kEnd});
  CHECK(numbers(contexts.offsets) == Numbers{0, 1, 2, 4, 5, 6, 6});
  CHECK(largest_error(contexts.values, {1, 1, 0.4, 0.36, 1, 1}) < 1e-6);
}

TEST_CASE("a next-word block under softmax trains as the kernels and the dense update") {
  const TargetLoss kernel = [](const LinearLayer<double>& layer, const Block&, int64_t target) {
    const RowSelection all{{0, kWords}, {0, 1, 2, 3, 4, 5, 6}};
    const Array<double> z{{kWords}, selected_logits(layer, all).own};
    return cross_entropy(z, Ids{{1}, {target}}).loss.values[0];
  };
  check_block_step(make_softmax, kernel);
  check_block_step(make_softmax, kernel, [](Block& block) {
    block.targets.offsets = {0, 0, 3, 3, 4, 5, 7, 8, 8, 9};  // none, one or several each
    block.weights = {1, 0.5, 1, 2, 0, 0.5, 1, 1, 1};
  });
}

TEST_CASE("a next-word block under hsigmoid trains as the kernels and the dense update") {
  const IdGroups tree = balanced_tree(kWords).paths();
  check_block_step([&](RowAccess& rows) { return make_hsigmoid(rows, tree); },
                   [](const LinearLayer<double>& layer, const Block&, int64_t target) {
                     return hsigmoid(layer, default_paths({&target, 1}, kWords)).loss[0];
                   });
}

TEST_CASE("a next-word block under sampled softmax trains as the kernels and the dense update") {
  const Candidates candidates(Noise(std::vector<uint64_t>{7, 6, 5, 4, 3, 2, 1}, 1), 4);
  check_block_step(
      [&](RowAccess& rows) { return make_sampled_softmax(rows, candidates); },
      [](const LinearLayer<double>& layer, const Block& block, int64_t target) {
        const Shape shape{1, 1 + block.samples.size()};
        Samples<double> samples{{{1, 1}, {target}}, {shape, {target}}, {shape}};
        std::ranges::copy(block.samples, std::back_inserter(samples.ids.values));
        for (const int64_t id : samples.ids.values) {
          samples.q.values.push_back(1 - std::pow(1 - (7.0 - id) / 28, 4));
        }
        return cross_entropy(sampled_logits(layer, samples), samples.targets()).loss.values[0];
      });
}

TEST_CASE("dropout hides the same features from both passes") {
  constexpr ContextShape kWide{.window = 1, .dim = 400, .hidden = 8};
  Random random(3);
  const auto word = random_array<float>({1, kWide.dim}, random);
  const auto layer = random_array<float>({kWide.hidden, kWide.features()}, random);
  auto projection = random_array<float>({kWide.hidden, kWide.dim}, random);
  Array<float> new_word = word, new_layer = layer;
  IdGroups contexts;
  append_context({}, 1, kEnd, contexts);
  float* const rows[] = {new_word.values.data()};

  ContextNetwork network(kWide);
  network.drop(0.25, random);
  auto out = Array<float>::zeros({1, kWide.dim});
  network.forward(contexts, {rows, new_layer.matrix(), projection.matrix()}, out.matrix());
  network.backward(contexts, {rows, new_layer.matrix(), projection.matrix()},
                   random_array<float>(out.shape, random, -1000, 1000).matrix());
  size_t hidden = 0;
  for (size_t d = 0; d < kWide.dim; ++d) {
    bool read = false;
    for (size_t unit = 0; unit < kWide.hidden; ++unit) {
      read |= new_layer.matrix()[unit][d] != layer.matrix()[unit][d];
    }
    CHECK(read == (new_word.values[d] != word.values[d]));
    hidden += read ? 0 : 1;
  }
  CHECK(hidden == doctest::Approx(100).epsilon(0.25));
}

}  // namespace wordkiln
