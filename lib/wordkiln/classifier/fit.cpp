#include "wordkiln/classifier/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/naive_bayes.h"
#include "wordkiln/classifier/pretrained.h"
#include "wordkiln/classifier/tree_centroids.h"
#include "wordkiln/classifier/warm_start.h"
#include "wordkiln/classifier/weights.h"
#include "wordkiln/encoders/node_problems.h"
#include "wordkiln/encoders/records.h"
#include "wordkiln/encoders/visit_chunks.h"
#include "wordkiln/formats/tree_file.h"
#include "wordkiln/kind/planning.h"
#include "wordkiln/kind/tables.h"
#include "wordkiln/losses/loss_factory.h"
#include "wordkiln/train/trainer.h"
#include "wordkiln/trees/binary_trees.h"
#include "wordkiln/trees/label_clustering.h"
#include "wordkiln/trees/rivals.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {
namespace {

constexpr size_t kMostChildren = 64;
constexpr size_t kRivals = 2;  // more take longer, and gain nothing
constexpr size_t kTreeTableBytes = 1000 * kMebibyte;
// Products with an output table are faster for several examples at once. A linear head has none,
// and takes longer steps, which must not add up.
constexpr size_t kLowRankBlock = 16;

// The bias weight at which a linear head gives a class this probability.
float bias_for(float share, const Options& options) {
  const float score = options.loss == LossKind::softmax             ? std::log(share)
                      : options.binary_loss == BinaryLoss::logistic ? std::log(share / (1 - share))
                                                                    : 2 * share - 1;
  return score / kBiasValue;
}

void copy_shares(const Example& example, std::span<float> shares) {
  for (size_t k = 0; k < example.labels.size(); ++k) shares[example.labels[k]] = example.value(k);
}

class ClassifierFit {
 public:
  ClassifierFit(const ClassifierData& data, std::span<const Visit> visits, const Options& options,
                const Validator& validate, const Context& context)
      : data_(data),
        visits_(visits),
        options_(options),
        context_(context),
        model_(data.untrained),
        encoding_{data.examples.get(), data.space.get(),
                  options.head == HeadKind::linear ? 1 : kLowRankBlock, options.dropout,
                  options.seed},
        shares_(label_shares(*data.examples, visits, data.labels())),
        plan_(start_plan(options, validate)) {
    model_.options = options;
    encoding_.pooled_weight = options.pretrained_weight;
    plan_.step_unit = "records";
    plan_.serial_steps = kSerialVisits;
    plan_.input_hash = data.hash;
    plan_.untrained_loss = 2 + std::log(data.labels());
  }

  Model train(const Calibration& calibration) && {
    calibration.store(model_);
    store_prior(calibration.exclusive());

    if (has_label_tree(options_)) {
      train_label_tree();
    } else {
      plan_flat_head();
      run_plan();
    }
    return std::move(model_);
  }

 private:
  void run_plan() { run_training(model_, std::move(plan_), context_for(visits_, context_)); }

  void store_prior(bool exclusive) {
    std::vector<float> prior = shares_;
    const double total = exclusive ? std::accumulate(prior.begin(), prior.end(), 0.0) : 1;
    for (float& share : prior) share = static_cast<float>(share / total);
    model_.tensors[kLabelPrior] = Tensor::of(std::move(prior));
  }

  IdGroups centroids() const {
    return label_centroids(*data_.examples, *data_.space, visits_, data_.labels(), context_);
  }

  MatrixView<float> add_table(const char* name, size_t rows, size_t cols) {
    require_memory_for(
        rows, cols, plan_, context_,
        options_.head == HeadKind::linear
            ? message("lower $max_features, raise $min_label_count or use $loss hsigmoid")
            : message("lower $dim or $max_features"));
    plan_.tables.push_back({name, Matrix<float>(rows, cols)});
    return plan_.tables.back().weights.view();
  }

  void plan_flat_head() {
    const bool linear = options_.head == HeadKind::linear;
    plan_.hidden_size = linear ? data_.labels() : options_.dim;
    encoding_.draws_labels =
        options_.loss == LossKind::hsigmoid || options_.loss == LossKind::sampled_softmax;
    if (options_.feature_weights == FeatureWeights::naive_bayes) {
      rates_ = naive_bayes_rates(data_, visits_, data_.labels(), copy_shares, context_);
      encoding_.rates = rates_;
    }
    const MatrixView<float> input =
        add_table(kInputTable, data_.space->size() + 1, plan_.hidden_size);
    mark_pooled_rows_hot(*data_.space, plan_.tables.back());
    LossSettings loss{.kind = options_.loss,
                      .binary_loss = options_.binary_loss,
                      .noise_exponent = options_.noise_exponent,
                      .samples = options_.negatives};
    MatrixView<float> output;
    if (linear) {
      for (size_t label = 0; label < input.cols; ++label) {
        input[data_.space->bias_id()][label] = bias_for(shares_[label], options_);
      }
    } else {
      output = plan_output_table(loss);
    }
    if (data_.initial)
      start_flat_head(*data_.initial, model_, *data_.space, input, output, context_);

    loss_.emplace(std::move(loss), model_.labels.counts());
    plan_.chunk_steps = chunk_sizes(visits_.size());
    plan_.make_learner = [=, this](std::span<RowAccess* const> tables) {
      return Learner{make_record_encoder(encoding_, visits_, *tables[0]),
                     loss_->make(linear ? nullptr : tables[1])};
    };
  }

  // The feature rows start at zero, so these must not. They get a length of about 1.
  MatrixView<float> plan_output_table(LossSettings& loss) {
    size_t rows = data_.labels();
    if (options_.loss == LossKind::hsigmoid) {
      const Tree tree = choose_class_tree();
      model_.tensors[kTreeTensor] = Tensor::of(tree.links());
      loss.paths = tree.paths();
      rows = tree.rows();
    } else if (options_.loss == LossKind::one_vs_all) {
      plan_.untrained_loss = static_cast<double>(rows);
    }
    const MatrixView<float> output = add_table(kOutputTable, rows, options_.dim);
    randomise(output, std::sqrt(3 / static_cast<float>(options_.dim)), options_.seed);
    return output;
  }

  Tree choose_class_tree() const {
    const Vocabulary& labels = model_.labels;
    if (data_.initial && data_.initial->tensors.contains(kTreeTensor) &&
        !data_.initial->labels.empty()) {
      const auto children = data_.initial->tensor(kTreeTensor).list<uint32_t>();
      std::vector<uint32_t> places(labels.size());
      for (size_t id = 0; id < labels.size(); ++id)
        places[id] = data_.initial->labels.find(labels[id]);
      return extend_tree(Tree::from_links(children), places, labels.counts());
    }
    if (options_.tree == "huffman") return huffman_tree(labels.counts());
    if (options_.tree == "balanced") return balanced_tree(labels.size());
    if (options_.tree == "learned") return cluster_labels(centroids(), 2, options_.seed, context_);
    return TreeFile(options_.tree, options_.reading, context_.listener()).tree_for(labels);
  }

  void train_label_tree() {
    context_.update({"clustering labels"});
    const IdGroups means = centroids();
    const MatrixView<float> table = plan_label_tree(means);
    run_plan();  // which moves the table into the model
    if (label_tree_.depth() == 1) return;
    add_centroids(label_tree_, means, problems_->rows, table, context_);
    model_.metadata[kLeavesLeadKey] = "true";
  }

  MatrixView<float> plan_label_tree(const IdGroups& means) {
    std::optional<GrownTree> grown;
    if (data_.initial)
      grown.emplace(*data_.initial, model_.labels, means, kMostChildren, options_.seed, context_);
    label_tree_ =
        grown ? grown->tree() : cluster_labels(means, kMostChildren, options_.seed, context_);
    plan_.hidden_size = label_tree_.width();
    const size_t row_bytes = Matrix<float>::stride_for(plan_.hidden_size) * sizeof(float);
    const IdGroups rivals = rival_nodes(label_tree_, means, *data_.examples, *data_.space, visits_,
                                        label_tree_.depth() > 1 ? kRivals : 0, context_);
    problems_.emplace(label_tree_, encoding_, visits_, rivals, kTreeTableBytes / row_bytes,
                      context_);
    if (grown) problems_->add_rows(grown->old_features(*data_.space));
    const IdGroups& rows = problems_->rows;
    store_label_tree(label_tree_, model_);
    // With one level the ranking is the same either way, and a temperature cannot mend Parabel's.
    if (label_tree_.depth() == 1 && has_exclusive_labels(model_))
      model_.metadata[kNodeSharesKey] = "true";
    model_.tensors[kNodeRowOffsets] = Tensor::of(rows.offsets);
    model_.tensors[kNodeRowFeatures] = Tensor::of(rows.ids);

    const MatrixView<float> table = add_table(kInputTable, rows.ids.size(), plan_.hidden_size);
    start_node_biases(table);
    if (grown) grown->copy_weights(*data_.space, rows, table);
    for (const NodeProblems::Chunk& chunk : problems_->chunks) {
      plan_.chunk_steps.push_back(problems_->steps_of(chunk.size));
    }
    // Each node is a linear one-vs-all among its children.
    loss_.emplace(LossSettings{LossKind::one_vs_all, options_.binary_loss},
                  std::vector<uint64_t>(label_tree_.width()));
    plan_.make_learner = [this](std::span<RowAccess* const> tables) {
      return Learner{make_node_encoder(encoding_, *problems_, *tables[0]), loss_->make(nullptr)};
    };
    return table;
  }

  // Columns beyond a node's children are classes that never occur.
  void start_node_biases(MatrixView<float> table) const {
    constexpr float kNever = 1e-6;
    std::vector<float> shares(label_tree_.size());
    for (size_t label = 0; label < shares_.size(); ++label)
      shares[label_tree_.leaf(label)] = shares_[label];
    for (size_t node = shares.size() - 1; node > 0; --node)
      shares[label_tree_.parent(node)] += shares[node];
    for (size_t node = 0; node < shares.size(); ++node) {
      const size_t children = label_tree_.child_count(node);
      for (size_t k = 0; children > 0 && k < table.cols; ++k) {
        const float share =
            k < children ? shares[label_tree_.first_child(node) + k] / shares[node] : 0;
        table[problems_->rows.offsets[node + 1] - 1][k] =
            bias_for(std::clamp(share, kNever, 1 - kNever), options_);
      }
    }
  }

  const ClassifierData& data_;
  std::span<const Visit> visits_;
  const Options& options_;
  const Context& context_;

  Model model_;
  RecordEncoding encoding_;
  std::vector<float> shares_;
  std::vector<float> rates_;
  Plan plan_;
  std::optional<LossFactory> loss_;
  Tree label_tree_;
  std::optional<NodeProblems> problems_;
};

}  // namespace

Context context_for(std::span<const Visit> visits, Context context) {
  constexpr size_t kVisitsPerThread = 4096;
  context.threads = std::min(context.thread_count(), 2 + visits.size() / kVisitsPerThread);
  return context;
}

Model fit_classifier(const ClassifierData& data, std::span<const Visit> visits,
                     const Options& options, const Calibration& calibration,
                     const Validator& validate, const Context& context) {
  return ClassifierFit(data, visits, options, validate, context).train(calibration);
}

}  // namespace wordkiln
