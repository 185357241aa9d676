#include <doctest/doctest.h>

#include <numeric>
#include <random>

#include "tests/support/arrays.h"
#include "tests/support/isas.h"
#include "tests/support/kernel_oracles.h"
#include "wordkiln/kernels/cross_entropy.h"
#include "wordkiln/kernels/hsigmoid.h"
#include "wordkiln/kernels/logistic.h"
#include "wordkiln/kernels/sampled_logits.h"
#include "wordkiln/kernels/scalar.h"

namespace wordkiln {
namespace {

using Labels = std::vector<int64_t>;

template <class T>
Numbers dense_weights(const LayerGradients<T>& gradients) {
  auto dense = Array<T>::zeros({gradients.weights.height, gradients.weights.cols});
  to_dense(gradients.weights, dense.matrix());
  return numbers(dense.values);
}

template <class T>
struct Layer {
  Array<T> x, weights, bias;

  static Layer make(size_t examples, size_t rows, size_t cols, Random& random) {
    return {random_array<T>({examples, cols}, random), random_array<T>({rows, cols}, random),
            random_array<T>({rows}, random)};
  }
  LinearLayer<T> view() const { return {x.matrix(), weights.matrix(), bias.values}; }
  oracle::Layer plain() const {
    return {x.cols(), numbers(x.values), numbers(weights.values), numbers(bias.values)};
  }
};

template <class T>
void check_gradients(const LayerGradients<T>& actual, const oracle::Layer& expected) {
  CHECK(largest_error(actual.x.values, expected.dx) < kRounding<T>);
  CHECK(largest_error(dense_weights(actual), expected.dweights) < kRounding<T>);
  CHECK(largest_error(actual.bias(), expected.dbias) < kRounding<T>);
}

// `outputs` reads `layer`; `upstream` weighs what it returns.
void check_differences(Layer<double>& layer, const LayerGradients<double>& actual,
                       const Numbers& upstream, const std::function<Numbers()>& outputs) {
  const auto total = [&] {
    return std::inner_product(upstream.begin(), upstream.end(), outputs().begin(), 0.0);
  };
  CHECK(largest_error(actual.x.values, finite_differences(layer.x.values, total)) < 1e-7);
  CHECK(largest_error(dense_weights(actual), finite_differences(layer.weights.values, total)) <
        1e-7);
  CHECK(largest_error(actual.bias(), finite_differences(layer.bias.values, total)) < 1e-7);
}

template <class T>
Layer<T> example_tree() {
  return {array_of<T>({1, 2}, {1, -2}), array_of<T>({4, 2}, {.1, .2, -.3, .4, .5, -.6, .7, .8}),
          array_of<T>({4}, {.1, 0, -.1, .2})};
}

template <class T>
Samples<T> random_samples(size_t rows, size_t classes, bool shared, Random& random) {
  std::mt19937_64 generator(random.next());
  auto samples = make_samples<T>(random_ids({rows, 2}, classes, random),
                                 draw_negatives(generator, classes, 7));
  if (!shared) samples.ids.values.back() = samples.ids.matrix()[rows - 1][2];
  return samples;
}

}  // namespace

TEST_CASE_TEMPLATE("the hierarchical sigmoid's worked example", T, float, double) {
  const Layer<T> layer = example_tree<T>();
  const TreePaths all = default_paths(Labels{0, 1, 2, 3, 4}, 5);
  CHECK(all.nodes.values == Labels{1, 0, -1, 2, 0, -1, 2, 0, -1, 3, 1, 0, 3, 1, 0});
  CHECK(all.bits.values == Labels{1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0});
  Numbers losses;
  for (int64_t label = 0; label < 5; ++label) {
    losses.push_back(hsigmoid(layer.view(), default_paths(Labels{label}, 5)).loss[0]);
  }
  CHECK(largest_error(losses, {1.985474, 2.582040, 0.982040, 1.288660, 1.988660}) < kSixDecimals);

  const TreePaths paths = default_paths(Labels{1}, 5);
  const Array<T> z = hsigmoid(layer.view(), paths).z;
  const auto gradients = hsigmoid_gradients(layer.view(), paths, z, std::vector<T>{1});
  CHECK(largest_error(z.values, {1.6, -0.2, 0}) < kSixDecimals);
  CHECK(largest_error(gradients.bias(), {-0.549834, 0, 0.832018, 0}) < kSixDecimals);
  CHECK(largest_error(gradients.x.values, {0.361026, -0.609178}) < kSixDecimals);
  CHECK(gradients.weights.ids == Labels{0, 2});
  CHECK(largest_error(gradients.weights.rows().row(0), {-0.549834, 1.099668}) < kSixDecimals);
}

TEST_CASE("the default tree's probabilities sum to 1") {
  Random random(2);
  for (const int64_t classes : {2, 3, 8, 9, 37}) {
    const auto layer = Layer<double>::make(1, classes - 1, 5, random);
    double sum = 0;
    for (int64_t label = 0; label < classes; ++label) {
      sum += std::exp(-hsigmoid(layer.view(), default_paths(Labels{label}, classes)).loss[0]);
    }
    CHECK(sum == doctest::Approx(1).epsilon(1e-12));
  }
}

TEST_CASE("a custom path ends at its first negative node, and z is not clipped") {
  Layer<float> layer = example_tree<float>();
  const TreePaths reordered{{{1, 4}, {0, 2, -1, 99}}, {{1, 4}, {-7, 0, 1, 1}}};
  const auto out = hsigmoid(layer.view(), reordered);
  CHECK(largest_error(out.loss, {2.582040}) < kSixDecimals);
  const std::vector<float> one{1};
  CHECK(hsigmoid_gradients(layer.view(), reordered, out.z, one).weights.ids == Labels{0, 2});

  const TreePaths empty{{{1, 4}, {-1, 0, 1, 2}}, reordered.bits};
  CHECK(hsigmoid(layer.view(), empty).loss[0] == 0);
  CHECK(hsigmoid_gradients(layer.view(), empty, out.z, one).weights.ids.empty());

  layer.bias.values.clear();
  layer.x.values = {10000, 0};
  CHECK(largest_error(hsigmoid(layer.view(), reordered).loss, {5000}) < kSixDecimals);
}

TEST_CASE("the hierarchical sigmoid checks its arguments") {
  Layer<float> layer = example_tree<float>();
  const TreePaths paths = default_paths(Labels{1}, 5);
  CHECK_ERROR(default_paths(Labels{0}, 1), "classes is 1");
  CHECK_ERROR(default_paths(Labels{5}, 5), "label 5 is outside [0, 5)");
  CHECK_ERROR(default_paths(Labels{-1}, 5), "label -1");
  CHECK_ERROR(hsigmoid(layer.view(), {.nodes = paths.nodes}), "table of bits");
  CHECK_ERROR(hsigmoid(layer.view(), {.bits = paths.bits}), "table of nodes");
  CHECK_ERROR(hsigmoid(layer.view(), default_paths(Labels{5}, 6)), "node 4 is outside [0, 4)");
  CHECK_ERROR(hsigmoid_gradients(layer.view(), paths, layer.x, {}), "z is 1 x 2");
  CHECK_ERROR(hsigmoid_gradients(layer.view(), paths, Array<float>::zeros({1, 3}), {}), "upstream");
  layer.bias.values.pop_back();
  CHECK_ERROR(hsigmoid(layer.view(), paths), "bias is 3, but must be 4");
  layer.x = Array<float>::zeros({1, 3});
  CHECK_ERROR(hsigmoid(layer.view(), paths), "weights is 4 x 2, but must be 4 x 3");
}

TEST_CASE_TEMPLATE("the hierarchical sigmoid and the logistic loss match the oracle", T, float,
                   double) {
  Random random(3);
  for_each_isa([&] {
    for (const size_t cols : {1, 7, 33}) {
      const size_t examples = 1 + 2 * random.below(10), shared = 1 + 2 * random.below(8);
      const auto layer = Layer<T>::make(examples, 10, cols, random);
      const std::vector<T> upstream = random_array<T>({examples}, random).values;
      const TreePaths paths = default_paths(random_ids({examples}, 11, random).values, 11);
      LogisticTerms<T> terms{random_ids({shared}, 10, random).values,
                             random_array<T>({examples, shared}, random, 0, 1),
                             random_array<T>({examples, shared}, random, 0, 2)};
      terms.weights.values[0] = 0;

      oracle::Layer tree = layer.plain(), flat = layer.plain();
      Numbers tree_loss(examples), flat_loss(examples);
      for (size_t i = 0; i < examples; ++i) {
        for (size_t j = 0; j < paths.nodes.cols() && paths.nodes.matrix()[i][j] >= 0; ++j) {
          tree_loss[i] += tree.logistic_term(i, paths.nodes.matrix()[i][j],
                                             paths.bits.matrix()[i][j], 1, upstream[i]);
        }
        for (size_t j = 0; j < shared; ++j) {
          flat_loss[i] += flat.logistic_term(i, terms.ids[j], terms.targets.matrix()[i][j],
                                             terms.weights.matrix()[i][j], upstream[i]);
        }
      }
      const auto on_tree = hsigmoid(layer.view(), paths);
      CHECK(largest_error(on_tree.loss, tree_loss) < kRounding<T>);
      check_gradients(hsigmoid_gradients(layer.view(), paths, on_tree.z, upstream), tree);
      const auto on_rows = logistic(layer.view(), terms);
      CHECK(largest_error(on_rows.loss, flat_loss) < kRounding<T>);
      check_gradients(logistic_gradients(layer.view(), terms, on_rows.z, upstream), flat);
    }
  });
}

TEST_CASE("the logistic loss checks its arguments") {
  const Layer<float> layer = example_tree<float>();
  const auto loss = [&](int64_t id, float target, float weight) {
    logistic(layer.view(), {{id}, {{1, 1}, {target}}, {{1, 1}, {weight}}});
  };
  CHECK_ERROR(loss(4, 1, 1), "row 4 is outside [0, 4)");
  CHECK_ERROR(loss(0, 1.5, 1), "target 1.5 is outside [0, 1]");
  CHECK_ERROR(loss(0, 1, -1), "weight -1");
  CHECK_ERROR(loss(0, 1, NAN), "weight nan");
  CHECK_ERROR(logistic(layer.view(), {{0}, layer.x, layer.x}), "targets is 1 x 2");
}

TEST_CASE("the output layers' gradients match finite differences") {
  Random random(4);
  auto layer = Layer<double>::make(3, 9, 5, random);
  const Numbers upstream{0.5, -1, 2};

  const TreePaths paths = default_paths(Labels{0, 9, 9}, 10);
  check_differences(
      layer, hsigmoid_gradients(layer.view(), paths, hsigmoid(layer.view(), paths).z, upstream),
      upstream, [&] { return hsigmoid(layer.view(), paths).loss; });

  const LogisticTerms<double> terms{{4, 1, 4},
                                    random_array<double>({3, 3}, random, 0, 1),
                                    random_array<double>({3, 3}, random, 0, 2)};
  check_differences(
      layer, logistic_gradients(layer.view(), terms, logistic(layer.view(), terms).z, upstream),
      upstream, [&] { return logistic(layer.view(), terms).loss; });

  const auto samples = random_samples<double>(3, 9, true, random);
  const auto forward = [&] {
    return cross_entropy(sampled_logits(layer.view(), samples), samples.targets());
  };
  Array<double> deltas = forward().probabilities;
  cross_entropy_gradient(deltas, samples.targets(), {{3, 1}, upstream}, deltas);
  check_differences(layer, sampled_logits_gradients(layer.view(), samples, deltas), upstream,
                    [&] { return forward().loss.values; });
}

TEST_CASE("the log-uniform sampler follows the reference stream") {
  std::mt19937_64 generator(7);
  const Negatives first = draw_negatives(generator, 50, 5);
  CHECK(first.ids == Labels{18, 40, 0, 32, 25});
  CHECK(first.draws == 7);
  CHECK(draw_negatives(generator, 50, 5).ids != first.ids);

  const LogUniform six(6);
  Numbers p;
  for (int id = 0; id < 6; ++id) p.push_back(six.probability(id));
  CHECK(largest_error(p, {0.356207, 0.208368, 0.147839, 0.114673, 0.093695, 0.079218}) <
        kSixDecimals);
  CHECK(six.draw(0) == 0);
  CHECK(six.draw(UINT64_MAX) == 5);
  CHECK(Negatives{six, Sampling::unique, {0, 1, 2}, 3}.expected_count(0) < 1);

  const Negatives many = draw_negatives(generator, 6, 20000, Sampling::with_replacement);
  CHECK(many.draws == 20000);
  for (int id = 0; id < 6; ++id) {
    CHECK(many.expected_count(id) == 20000 * p[id]);
    CHECK(std::ranges::count(many.ids, id) == doctest::Approx(20000 * p[id]).epsilon(0.08));
  }
  CHECK(draw_negatives(generator, 6, 6).ids.size() == 6);
  CHECK(draw_negatives(generator, 1, 1).expected_count(0) == 1);
  CHECK_ERROR(draw_negatives(generator, 6, 7), "7 is outside [0, 6]");
  CHECK_ERROR(draw_negatives(generator, 0, 0), "classes is 0");
}

TEST_CASE_TEMPLATE("the sampled logits' worked example", T, float, double) {
  const auto z = array_of<T>({1, 6}, {.5, -1, 2, 0, 1.5, -.5});
  auto samples = make_samples<T>({{1, 1}, {2}}, {LogUniform(6), Sampling::unique, {0, 2, 4}, 5});
  CHECK(samples.ids.values == Labels{2, 0, 2, 4});
  CHECK(largest_error(samples.q.values, {0.550627, 0.889406, 0.550627, 0.388534}) < kSixDecimals);

  const auto check = [&](double hit, double loss, const Numbers& gradient) {
    const Array<T> s = sampled_logits(z, samples);
    CHECK(largest_error(s.values, {2.596698, 0.617201, hit, 2.445375}) < kSixDecimals);
    auto [deltas, losses] = cross_entropy(s, samples.targets());
    CHECK(largest_error(losses.values, {loss}) < kSixDecimals);
    cross_entropy_gradient(deltas, samples.targets(), array_of<T>({1, 1}, {1}), deltas);
    CHECK(largest_error(sampled_logits_gradient(6, samples, deltas).values, gradient) <
          kSixDecimals);
  };
  check(-1e20, 0.692001, {0.069149, 0, -0.499426, 0, 0.430278, 0});
  samples.remove_hits = false;
  check(2.596698, 1.097848, {0.046081, 0, -0.332824, 0, 0.286742, 0});
}

TEST_CASE("custom samples are used as given, and a removed hit stays removed") {
  const auto z = array_of<float>({1, 3}, {1, 2, INFINITY});
  const Samples<float> good{{{1, 2}, {1, 2}}, {{1, 5}, {1, 2, 1, 0, 0}}, {{1, 5}, {1, 1, 0, 0, 1}}};
  CHECK(sampled_logits(z, good).values == std::vector<float>{2, 1e20F, -1e20F, 1e20F, 1});
  CHECK(
      numbers(sampled_logits_gradient(3, good, array_of<float>({1, 5}, {1, 2, 4, 8, 16})).values) ==
      Numbers{24, 1, 2});
  CHECK(good.true_columns().values == Labels{0, 1});
  CHECK(numbers(good.targets().values) == Numbers{0.5, 0.5, 0, 0, 0});

  const auto with = [&](size_t column, int64_t id, float q) {
    Samples<float> samples = good;
    samples.ids.values[column] = id;
    samples.q.values[column] = q;
    sampled_logits(z, samples);
  };
  CHECK_ERROR(with(1, 0, 1), "id 0, which must be its label 2");
  CHECK_ERROR(with(4, 3, 1), "class 3 is outside [0, 3)");
  CHECK_ERROR(with(4, 0, -1), "Q -1");
  CHECK_ERROR(with(4, 0, NAN), "Q nan");
  CHECK_ERROR(sampled_logits_gradient(3, good, z), "upstream gradient is 1 x 3");
  CHECK_ERROR(make_samples<float>(Ids::zeros({1, 0}), {LogUniform(3)}), "labels is 1 x 0");
  CHECK_ERROR(make_samples<float>({{1, 1}, {3}}, {LogUniform(3)}), "class 3");
}

TEST_CASE_TEMPLATE("the gathered form equals sampling from all logits", T, float, double) {
  constexpr size_t kRows = 19, kClasses = 13;
  Random random(5);
  for_each_isa([&] {
    for (const bool shared : {true, false}) {
      const auto layer = Layer<T>::make(kRows, kClasses, 1 + 2 * random.below(20), random);
      const auto samples = random_samples<T>(kRows, kClasses, shared, random);
      const auto upstream = random_array<T>(samples.ids.shape, random);
      const Array<T> dz = sampled_logits_gradient(kClasses, samples, upstream);
      oracle::Layer plain = layer.plain();
      auto z = Array<T>::zeros(dz.shape);
      for (size_t cell = 0; cell < z.values.size(); ++cell) {
        z.values[cell] = plain.logit(cell / kClasses, cell % kClasses);
        plain.add_gradient(cell / kClasses, cell % kClasses, dz.values[cell]);
      }
      CHECK(largest_error(sampled_logits(layer.view(), samples).values,
                          numbers(sampled_logits(z, samples).values)) < kRounding<T>);
      check_gradients(sampled_logits_gradients(layer.view(), samples, upstream), plain);
    }
  });
}

TEST_CASE_TEMPLATE("the scalar functions hold at the extremes", T, float, double) {
  CHECK(sigmoid<T>(-1e4) == 0);
  CHECK(sigmoid<T>(1e4) == 1);
  CHECK(softplus<T>(1e4) == 1e4);
  CHECK(softplus<T>(-50) / std::exp(-50) == doctest::Approx(1));
  CHECK(Numbers{soft<T>(-3, 1), soft<T>(0.5, 1), soft<T>(3, 1)} == Numbers{-2, 0, 2});
  CHECK(tame<T>(-INFINITY) == static_cast<T>(-1e20));
  CHECK(tame<T>(1e30F) == 1e30F);
  CHECK(std::isnan(tame<T>(NAN)));
}

}  // namespace wordkiln
