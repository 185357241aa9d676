// A model built from the kernels alone. It learns which item follows which, from one table of item
// vectors that feeds two output layers: a hierarchical sigmoid and a sampled softmax.

#include <wordkiln/kernels/cross_entropy.h>
#include <wordkiln/kernels/embedding.h>
#include <wordkiln/kernels/hsigmoid.h>
#include <wordkiln/kernels/sampled_logits.h>
#include <wordkiln/optim/sparse_sgd.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>

using namespace wordkiln;

namespace {

constexpr size_t kItems = 200, kDim = 24, kBatch = 16, kNegatives = 20, kSteps = 1500;

int64_t successor(int64_t item) { return (7 * item + 3) % kItems; }

// Weights with their updater. A row's decay waits until the row is read.
struct Table {
  Table(size_t rows, const Schedule& schedule)
      : weights(rows, kDim), stamps(rows), sgd(weights.view(), stamps, schedule) {}

  MatrixView<const float> rows_at(uint64_t step, const Ids& ids) const {
    std::vector<uint32_t> rows;
    for (const int64_t id : ids.values) {
      if (id >= 0) rows.push_back(id);  // a negative id pads a short path
    }
    sgd.catch_up(rows, step);
    return weights.view();
  }

  Matrix<float> weights;
  std::vector<uint64_t> stamps;
  SparseSgd<float> sgd;
};

struct Losses {
  float hsigmoid;
  float sampled_softmax;
};

float mean(const std::vector<float>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0F) / values.size();
}

class NextItemModel {
 public:
  explicit NextItemModel(std::mt19937_64& random) : random_(random) {
    std::uniform_real_distribution<float> start(-0.5, 0.5);
    for (size_t item = 0; item < kItems; ++item) {
      std::generate_n(items_.weights[item], kDim, [&] { return start(random); });
    }
  }

  Losses train(const Ids& items, const Ids& next, uint64_t step) {
    const Array<float> x = lookup(items_.rows_at(step, items), items);
    const Array<float> upstream{{kBatch, 1}, std::vector<float>(kBatch, 1)};

    const TreePaths paths = default_paths(next.values, kItems);
    const LinearLayer<float> tree{x.matrix(), nodes_.rows_at(step, paths.nodes)};
    const auto [tree_loss, z] = hsigmoid(tree, paths);
    const auto from_tree = hsigmoid_gradients(tree, paths, z, upstream.values);

    const auto samples = make_samples<float>(next, draw_negatives(random_, kItems, kNegatives));
    const LinearLayer<float> flat{x.matrix(), classes_.rows_at(step, samples.ids)};
    auto [deltas, flat_loss] = cross_entropy(sampled_logits(flat, samples), samples.true_columns());
    cross_entropy_gradient(deltas, samples.true_columns(), upstream, deltas);
    const auto from_flat = sampled_logits_gradients(flat, samples, deltas);

    const RowList<float> to_items[] = {lookup_gradient(kItems, kDim, items, from_tree.x),
                                       lookup_gradient(kItems, kDim, items, from_flat.x)};
    items_.sgd.apply(merge<float>(to_items), step);
    nodes_.sgd.apply(from_tree.weights, step);
    classes_.sgd.apply(from_flat.weights, step);
    return {mean(tree_loss), mean(flat_loss.values)};
  }

  // Ends the training, and counts the items whose successor scores highest.
  size_t finish_and_count_right() const {
    items_.sgd.catch_up_all(kSteps);
    classes_.sgd.catch_up_all(kSteps);
    size_t right = 0;
    for (size_t item = 0; item < kItems; ++item) {
      const float* x = items_.weights[item];
      std::vector<float> scores(kItems);
      for (size_t next = 0; next < kItems; ++next) {
        scores[next] = std::inner_product(x, x + kDim, classes_.weights[next], 0.0F);
      }
      right += std::ranges::max_element(scores) - scores.begin() == successor(item) ? 1 : 0;
    }
    return right;
  }

 private:
  std::mt19937_64& random_;
  const Schedule schedule_ = Schedule::linear(0.1, kSteps, /*l1=*/1e-5, /*l2=*/1e-4);
  Table items_{kItems, schedule_};
  Table nodes_{kItems - 1, schedule_};
  Table classes_{kItems, schedule_};
};

}  // namespace

int main() {
  std::mt19937_64 random(1);
  NextItemModel model(random);
  Ids items = Ids::zeros({kBatch});
  Ids next = Ids::zeros({kBatch, 1});
  for (uint64_t step = 0; step < kSteps; ++step) {
    for (size_t i = 0; i < kBatch; ++i) {
      items.values[i] = random() % kItems;
      next.values[i] = successor(items.values[i]);
    }
    const Losses losses = model.train(items, next, step);
    if (step == 0 || step + 1 == kSteps) {
      std::printf("hsigmoid %.3f, sampled softmax %.3f\n", losses.hsigmoid, losses.sampled_softmax);
    }
  }
  std::printf("%zu of %zu right\n", model.finish_and_count_right(), kItems);
}
