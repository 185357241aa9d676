#include <doctest/doctest.h>

#include <map>
#include <numeric>
#include <set>

#include "tests/support/arrays.h"
#include "tests/support/isas.h"
#include "tests/support/temp_dir.h"
#include "wordkiln/base/permutation.h"
#include "wordkiln/classifier/data.h"
#include "wordkiln/classifier/training.h"
#include "wordkiln/encoders/node_problems.h"
#include "wordkiln/encoders/records.h"
#include "wordkiln/encoders/visit_chunks.h"
#include "wordkiln/kernels/cross_entropy.h"
#include "wordkiln/kernels/hsigmoid.h"
#include "wordkiln/kernels/logistic.h"
#include "wordkiln/kernels/sparse_product.h"
#include "wordkiln/kind/tables.h"
#include "wordkiln/losses/linear_softmax.h"
#include "wordkiln/losses/one_vs_all.h"
#include "wordkiln/losses/softmax.h"
#include "wordkiln/optim/shared_rows.h"
#include "wordkiln/text/key_table.h"
#include "wordkiln/train/worker.h"
#include "wordkiln/trees/label_clustering.h"
#include "wordkiln/trees/rivals.h"

namespace wordkiln {
namespace {

constexpr double kRate = 0.3;
constexpr size_t kLabels = 7;

ClassifierData data_from(const std::string& lines, LengthRange char_ngrams = {3, 5}) {
  const TempDir folder;
  Options options = classifier_defaults();

  options.char_ngrams = char_ngrams;

  return read_classifier_data(*from_files({folder.write("train.txt", lines)}), nullptr, options,
                              {});
}

// Record 0 has two labels.
ClassifierData small_data() {
  return data_from(
      "__label__a __label__e oak elm oak\n__label__b sail mast\n__label__c harp\n"
      "__label__d soup oak\n__label__f moon star\n__label__g mast oak\n");
}

std::vector<Visit> visits_to_all(const ClassifierData& data) {
  std::vector<Visit> all(data.examples->size());
  for (uint32_t id = 0; id < all.size(); ++id) all[id] = {id, 1};
  return all;
}

IdGroups vectors_of(const ClassifierData& data, std::span<const Visit> visits) {
  Featurizer featurizer(*data.space);
  IdGroups vectors;
  for (const Visit& visit : visits)
    featurizer.weigh((*data.examples)[visit.example].terms, vectors);
  return vectors;
}

// A table with random weights, and a copy of how they began.
struct LiveRows {
  LiveRows(size_t rows, size_t cols) : weights(rows, cols) {
    randomise(weights.view(), 2, rows);
    before = now();
  }
  Array<double> now() const {
    auto copy = Array<double>::zeros({weights.rows(), weights.cols()});
    for (size_t i = 0; i < weights.rows(); ++i)
      std::copy_n(weights[i], weights.cols(), copy.matrix()[i]);
    return copy;
  }

  Matrix<float> weights;
  Array<double> before;
  Schedule schedule = Schedule::linear(kRate, 1'000'000'000'000, 0, 0);
  SharedRows access{SparseSgd<float>(weights.view(), {}, schedule), {}};
};

// The gradient at the scores of one example, given which labels it has.
using Gradient = std::function<Numbers(const Array<double>& scores, const Array<double>& truths)>;
using LossMaker = std::function<std::unique_ptr<Loss>(RowAccess* output)>;

Numbers softmax_gradient(const Array<double>& scores, const Array<double>& truths) {
  Array<double> gradient;
  cross_entropy_gradient(cross_entropy(scores, truths).probabilities, truths,
                         array_of<double>({1, 1}, {1}), gradient);
  return gradient.values;
}

Numbers logistic_gradient(const Array<double>& scores, const Array<double>& truths) {
  auto identity = Array<double>::zeros({kLabels, kLabels});
  LogisticTerms<double> terms{{}, truths, array_of<double>({1, kLabels}, Numbers(kLabels, 1))};
  for (size_t k = 0; k < kLabels; ++k) identity.matrix()[k][terms.ids.emplace_back(k)] = 1;
  const LinearLayer<double> layer{scores.matrix(), identity.matrix()};
  return logistic_gradients(layer, terms, logistic(layer, terms).z, Numbers{1}).x.values;
}

Numbers hinge_gradient(const Array<double>& scores, const Array<double>& truths) {
  Numbers values = scores.values;
  return finite_differences(values, [&] {
    double loss = 0;
    for (size_t k = 0; k < kLabels; ++k) {
      const double margin = truths.values[k] == 1 ? values[k] : -values[k];
      loss += margin > 1 ? 0 : margin < -1 ? -2 * margin : (1 - margin) * (1 - margin) / 2;
    }
    return loss;
  });
}

// With a `dim` of 0 the head is linear. The visits are one block.
void check_block_step(size_t dim, const LossMaker& make_loss, const Gradient& gradient_at) {
  const ClassifierData data = small_data();
  const size_t width = dim == 0 ? kLabels : dim;
  const std::vector<Visit> visits(256, {0, 0.5});  // in chunks of two
  LiveRows input(data.space->size() + 1, width);
  LiveRows output(kLabels, width);
  const RecordEncoding encoding{data.examples.get(), data.space.get(), 2};
  Worker({make_record_encoder(encoding, visits, input.access),
          make_loss(dim == 0 ? nullptr : &output.access)},
         width, input.schedule, 1)
      .train({0, 0, 0});

  const IdGroups vector = vectors_of(data, std::span(visits).first(1));
  const Numbers values = numbers(vector.values);
  const SparseView<double> x{1, data.space->size() + 1, vector.offsets, vector.ids, values};
  auto hidden = Array<double>::zeros({1, width});
  sparse_product(x, std::as_const(input.before).matrix(), hidden.matrix());
  const auto head = [&](size_t k, size_t d) {
    return dim == 0 ? (k == d ? 1.0 : 0.0) : output.before.matrix()[k][d];
  };
  auto scores = Array<double>::zeros({1, kLabels});
  auto truths = scores;
  for (const uint32_t label : (*data.examples)[0].labels) truths.values[label] = 1;
  for (size_t at = 0; at < kLabels * width; ++at)
    scores.values[at / width] += head(at / width, at % width) * hidden.values[at % width];

  const Numbers gradient = gradient_at(scores, truths);
  auto change = Array<double>::zeros({1, width});
  Array<double> expected_output = output.before;
  for (size_t at = 0; at < kLabels * width; ++at) {
    change.values[at % width] -= kRate * gradient[at / width] * head(at / width, at % width);
    if (dim > 0)
      expected_output.values[at] -= kRate * gradient[at / width] * hidden.values[at % width];
  }
  Array<double> expected_input = input.before;
  sparse_product(x, std::as_const(change).matrix(), expected_input.matrix(), {.transpose_a = true});
  CHECK(largest_error(input.now().values, input.before.values) > 0.01);
  CHECK(largest_error(input.now().values, expected_input.values) < kRounding<float>);
  CHECK(largest_error(output.now().values, expected_output.values) < kRounding<float>);
}

TEST_CASE("a classifier's block step equals the kernels and a dense update") {
  for_each_isa([] {
    check_block_step(
        0, [](RowAccess*) { return make_linear_softmax(kLabels); }, softmax_gradient);
    check_block_step(
        13, [](RowAccess* rows) { return make_softmax(*rows); }, softmax_gradient);
    for (const size_t dim : {0, 13}) {
      const auto one_vs_all = [](BinaryLoss term) {
        return [=](RowAccess* rows) { return make_one_vs_all(rows, kLabels, term); };
      };
      check_block_step(dim, one_vs_all(BinaryLoss::logistic), logistic_gradient);
      check_block_step(dim, one_vs_all(BinaryLoss::squared_hinge), hinge_gradient);
    }
  });
}

TEST_CASE("a record's rivals are the other nodes whose labels share its features") {
  const ClassifierData data = small_data();
  const std::vector<Visit> all = visits_to_all(data);
  const IdGroups centroids = label_centroids(*data.examples, *data.space, all, kLabels, {});
  const Tree tree = cluster_labels(centroids, 2, 1, {});
  const IdGroups rivals = rival_nodes(tree, centroids, *data.examples, *data.space, all, 9, {});
  CHECK(!rivals.ids.empty());
  CHECK(rivals[2].empty());  // no other record has a part of "harp"
  for (size_t id = 0; id < all.size(); ++id) {
    for (const uint32_t label : (*data.examples)[id].labels)
      CHECK(std::ranges::count(rivals[id], tree.parent(tree.leaf(label))) == 0);
  }
}

TEST_CASE("a record's steps in a label tree equal the hierarchical sigmoid on a custom path") {
  const ClassifierData data = small_data();
  const size_t features = data.space->size() + 1;
  const std::vector<Visit> all = visits_to_all(data);
  const Tree tree =
      cluster_labels(label_centroids(*data.examples, *data.space, all, kLabels, {}), 3, 1, {});
  const std::vector<Visit> visits = {{0, 1}};
  const RecordEncoding encoding{data.examples.get(), data.space.get()};
  const NodeProblems problems(tree, encoding, visits, {}, SIZE_MAX, {});
  LiveRows table(problems.rows.ids.size(), tree.width());
  Worker worker({make_node_encoder(encoding, problems, table.access),
                 make_one_vs_all(nullptr, tree.width(), BinaryLoss::logistic)},
                tree.width(), table.schedule, 1);
  for (size_t chunk = 0; chunk < problems.chunks.size(); ++chunk) worker.train({0, chunk, 0});

  const auto by_node = [&](const Array<double>& rows) {
    auto weights = Array<double>::zeros({tree.size(), features});
    for (size_t node = 1; node < tree.size(); ++node) {
      const size_t parent = tree.parent(node);
      for (size_t row = problems.rows.offsets[parent]; row < problems.rows.offsets[parent + 1];
           ++row) {
        weights.matrix()[node][problems.rows.ids[row]] =
            rows.matrix()[row][node - tree.first_child(parent)];
      }
    }
    return weights;
  };
  std::set<size_t> ancestors = {0};
  for (const uint32_t label : (*data.examples)[0].labels) {
    for (size_t node = tree.leaf(label); node != 0; node = tree.parent(node))
      ancestors.insert(node);
  }
  TreePaths path;
  for (size_t node = 1; node < tree.size(); ++node) {
    if (!ancestors.contains(tree.parent(node))) continue;
    path.nodes.values.push_back(static_cast<int64_t>(node));
    path.bits.values.push_back(ancestors.contains(node) ? 1 : 0);
  }
  path.nodes.shape = path.bits.shape = {1, path.nodes.values.size()};
  const IdGroups vector = vectors_of(data, visits);
  auto x = Array<double>::zeros({1, features});
  for (size_t e = 0; e < vector.ids.size(); ++e) x.values[vector.ids[e]] = vector.values[e];

  Array<double> expected = by_node(table.before);
  const LinearLayer<double> layer{x.matrix(), expected.matrix()};
  add_to_dense(hsigmoid_gradients(layer, path, hsigmoid(layer, path).z, Numbers{-kRate}).weights,
               expected.matrix());
  CHECK(tree.depth() == 2);
  CHECK(largest_error(by_node(table.now()).values, expected.values) < kRounding<float>);
}

TEST_CASE("an epoch visits each record once, in a new order") {
  const ClassifierData data = small_data();
  std::vector<Visit> visits;
  for (size_t i = 0; i < 1001; ++i)
    visits.push_back({static_cast<uint32_t>(i % 6), static_cast<float>(i)});
  LiveRows table(data.space->size() + 1, 1);
  const RecordEncoding encoding{data.examples.get(), data.space.get(), 3};
  const auto encoder = make_record_encoder(encoding, visits, table.access);
  Random random(1);
  PrefetchQueue queue;
  std::vector<float> orders[2];
  for (const size_t epoch : {0, 1}) {
    for (size_t chunk = 0; chunk < divide_up(visits.size(), visits_per_chunk(visits.size()));
         ++chunk) {
      encoder->start({epoch, chunk, 0}, random);
      for (Block block; encoder->next(block, random, queue); block.clear()) {
        orders[epoch].insert(orders[epoch].end(), block.weights.begin(), block.weights.end());
      }
    }
    CHECK(orders[epoch].size() == visits.size());
    CHECK(std::set(orders[epoch].begin(), orders[epoch].end()).size() == visits.size());
  }
  CHECK(orders[0] != orders[1]);
}

TEST_CASE("a permutation of any size is one") {
  for (uint64_t size = 1; size < 300; ++size) {
    const Permutation order(size, Random(size));
    std::set<uint64_t> seen;
    for (uint64_t i = 0; i < size; ++i) seen.insert(order[i]);
    CHECK((seen.size() == size && *seen.rbegin() == size - 1));
  }
}

TEST_CASE("features have sublinear tf-idf values, and each kind a set length") {
  const ClassifierData data =
      data_from("__label__a oak oak elm\n__label__b oak\n__label__b ash\n", {});
  const Visit first{0, 1};
  const IdGroups vector = vectors_of(data, {&first, 1});
  const double oak = (1 + std::log(2)) * (1 + std::log(4.0 / 3));
  const double elm = 1 + std::log(4.0 / 2);
  const double whole = std::hypot(1, 0.7);
  const double words = std::hypot(oak, elm) * whole;
  const double bigram = 0.7 / std::sqrt(2) / whole;
  CHECK(largest_error(vector.values, {oak / words, elm / words, bigram, bigram, kBiasValue}) <
        1e-6);
  CHECK(vector.ids.front() == data.untrained.words.find("oak"));
}

TEST_CASE("character n-grams are of characters, not bytes") {
  const auto count = [](std::string_view word) {
    size_t ngrams = 0;
    for_each_char_ngram(word, {3, 5}, [&](FeatureKey) { ++ngrams; });
    return ngrams;
  };
  CHECK(count("cafe") == 4 + 3 + 2);
  CHECK(count("caf\u00e9") == count("cafe"));
  CHECK(count(std::string(100'000, 'x')) < 150);
}

TEST_CASE("a key table keeps the rest when keys are erased") {
  Random random(1);
  KeyTable<uint64_t> table;
  std::map<FeatureKey, uint64_t> expected;
  for (size_t round = 0; round < 20; ++round) {
    for (size_t i = 0; i < 500; ++i) {
      const FeatureKey key = given_key(random.below(3000));
      table[key] = expected[key] = random.below(3);
    }
    table.erase_if([](uint64_t value) { return value == 0; });
    std::erase_if(expected, [](const auto& entry) { return entry.second == 0; });
    CHECK(table.size() == expected.size());
    CHECK(std::all_of(expected.begin(), expected.end(), [&](const auto& entry) {
      return table.find(entry.first) != nullptr && *table.find(entry.first) == entry.second;
    }));
  }
}

TEST_CASE("clustering puts labels with the same features under one node, on any threads") {
  IdGroups centroids;
  for (uint32_t label = 0; label < 64; ++label) {
    centroids.ids.insert(centroids.ids.end(),
                         {label % 2, 2 + label % 4, 6 + label % 8, 14 + label});
    centroids.values.insert(centroids.values.end(), {0.8, 0.4, 0.2, 0.1});
    centroids.end_group();
  }
  const Tree tree = cluster_labels(centroids, 8, 1, {.threads = 1});

  CHECK(cluster_labels(centroids, 8, 1, {.threads = 3}).labels() == tree.labels());
  std::set<std::pair<uint32_t, uint32_t>> groups;  // a parent and a kind of label
  for (uint32_t label = 0; label < 64; ++label)
    groups.emplace(tree.parent(tree.leaf(label)), label % 8);
  CHECK(groups.size() <= 12);  // 8 at best, and about 44 by chance
  CHECK_ERROR(Tree(tree.first_children(), tree.labels(), 65), "damaged");
}

}  // namespace
}  // namespace wordkiln
