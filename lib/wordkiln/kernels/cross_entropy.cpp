#include "wordkiln/kernels/cross_entropy.h"

#include <cmath>

#include "wordkiln/kernels/checks.h"
#include "wordkiln/kernels/scalar.h"
#include "wordkiln/kernels/softmax_gradient.h"

namespace wordkiln {
namespace {

// An array seen as outer x classes x inner: outer * inner independent problems.
struct Problems {
  Shape shape;  // of the loss
  size_t outer = 1;
  size_t classes = 1;
  size_t inner = 1;

  size_t size() const { return outer * inner; }
  size_t cell(size_t problem, size_t k) const {
    return (problem / inner * classes + k) * inner + problem % inner;
  }
};

template <class T>
Problems problems_of(const Array<T>& input, int axis) {
  const auto rank = static_cast<int>(input.shape.size());
  if (axis < -rank || axis >= rank) throw Error("axis {} is outside [{}, {})", axis, -rank, rank);
  input.check("the input", input.shape);
  if (input.values.empty())
    throw Error("the input has a dimension of 0, but each must be 1 or more");
  Problems problems{input.shape};
  const auto side = problems.shape.begin() + (axis < 0 ? axis + rank : axis);
  problems.outer = element_count({problems.shape.begin(), side});
  problems.classes = std::exchange(*side, 1);
  problems.inner = element_count({side, problems.shape.end()});
  return problems;
}

// Both kinds of label, as a weight y for each class of each problem.
template <class T, LabelFor<T> Label>
class Targets {
 public:
  Targets(const Array<Label>& labels, const Array<T>& input, const Problems& problems,
          int64_t ignore_index)
      : labels_(labels.values), problems_(problems), ignore_index_(ignore_index) {
    labels.check("the labels", kHard ? problems.shape : input.shape);
    if constexpr (kHard) {
      for (const int64_t label : labels_) {
        if (label != ignore_index) check_index("label", label, problems.classes);
      }
    }
  }

  // Calls visit(cell, y) for each class whose y is not 0.
  template <class Visit>
  void for_each(size_t problem, Visit visit) const {
    if constexpr (kHard) {
      if (labels_[problem] != ignore_index_) visit(problems_.cell(problem, labels_[problem]), T{1});
    } else {
      for (size_t k = 0; k < problems_.classes; ++k) {
        const size_t cell = problems_.cell(problem, k);
        if (labels_[cell] != 0) visit(cell, labels_[cell]);
      }
    }
  }

 private:
  static constexpr bool kHard = std::is_integral_v<Label>;

  const std::vector<Label>& labels_;
  const Problems& problems_;
  int64_t ignore_index_;
};

// Turns logits into probabilities, and returns each problem's log of the sum of exponentials.
template <class T>
std::vector<T> normalize(std::vector<T>& values, const Problems& problems) {
  const VectorOps<T>& ops = vector_ops<T>();
  std::vector<T> log_sums(problems.size());
  for (size_t first = 0; first < problems.size(); first += problems.inner) {
    T* start = &values[problems.cell(first, 0)];
    if (problems.inner == 1) {
      log_sums[first] = ops.softmax({start, problems.classes});
    } else {
      ops.softmax_columns({start, problems.classes, problems.inner}, &log_sums[first]);
    }
  }
  return log_sums;
}

}  // namespace

template <class T, LabelFor<T> Label>
CrossEntropyOutput<T> cross_entropy(const Array<T>& input, const Array<Label>& labels,
                                    const CrossEntropyOptions& options) {
  const Problems problems = problems_of(input, options.axis);
  const Targets<T, Label> targets(labels, input, problems, options.ignore_index);
  CrossEntropyOutput<T> out{input, Array<T>::zeros(problems.shape)};
  std::vector<T> log_sums;
  if (options.softmax) log_sums = normalize(out.probabilities.values, problems);
  for (size_t problem = 0; problem < problems.size(); ++problem) {
    targets.for_each(problem, [&](size_t cell, T y) {
      const T value = input.values[cell];
      out.loss.values[problem] +=
          y * (options.softmax ? log_sums[problem] - value : -tame(std::log(value)));
    });
  }
  return out;
}

template <class T, LabelFor<T> Label>
void cross_entropy_gradient(const Array<T>& probabilities, const Array<Label>& labels,
                            const Array<T>& upstream, Array<T>& gradient,
                            const CrossEntropyOptions& options) {
  const Problems problems = problems_of(probabilities, options.axis);
  const Targets<T, Label> targets(labels, probabilities, problems, options.ignore_index);
  upstream.check("the upstream gradient", problems.shape);
  const std::vector<T>& p = probabilities.values;
  auto result = Array<T>::zeros(probabilities.shape);
  std::vector<uint32_t> classes;
  std::vector<T> shares;
  std::vector<T> row(problems.classes);
  for (size_t problem = 0; problem < problems.size(); ++problem) {
    const T g = upstream.values[problem];
    classes.clear();
    shares.clear();
    targets.for_each(problem, [&](size_t cell, T y) {
      classes.push_back(cell / problems.inner % problems.classes);
      shares.push_back(y);
      if (!options.softmax) result.values[cell] = -g * y * tame(1 / p[cell]);
    });
    if (!options.softmax || classes.empty()) continue;
    for (size_t k = 0; k < row.size(); ++k) row[k] = p[problems.cell(problem, k)];
    to_softmax_gradient<T>(vector_ops<T>(), row, {classes, shares.data()}, g);
    for (size_t k = 0; k < row.size(); ++k) result.values[problems.cell(problem, k)] = row[k];
  }
  gradient = std::move(result);
}

#define WORDKILN_INSTANTIATE(T, Label)                                                        \
  template CrossEntropyOutput<T> cross_entropy(const Array<T>&, const Array<Label>&,          \
                                               const CrossEntropyOptions&);                   \
  template void cross_entropy_gradient(const Array<T>&, const Array<Label>&, const Array<T>&, \
                                       Array<T>&, const CrossEntropyOptions&);
WORDKILN_INSTANTIATE(float, float)
WORDKILN_INSTANTIATE(float, int64_t)
WORDKILN_INSTANTIATE(double, double)
WORDKILN_INSTANTIATE(double, int64_t)

}  // namespace wordkiln
