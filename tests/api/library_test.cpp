// The public API, as another program uses it.

#include <doctest/doctest.h>

#include <future>
#include <set>
#include <thread>

#include "tests/support/messages.h"
#include "tests/support/temp_dir.h"
#include "wordkiln/base/random.h"
#include "wordkiln/evaluate.h"
#include "wordkiln/model.h"
#include "wordkiln/predict.h"
#include "wordkiln/train.h"
#include "wordkiln/vectors.h"

namespace wordkiln {
namespace {

// Each of four topics has ten words.
Record topic_record(Random& random) {
  const uint64_t topic = random.below(4);
  Record record{.labels = {fmt::format("t{}", topic)}};
  for (int word = 0; word < 8; ++word)
    record.text += fmt::format("w{} ", topic * 10 + random.below(10));
  return record;
}

std::vector<Record> topic_records(size_t count) {
  Random random(1);
  std::vector<Record> records;
  while (records.size() < count) records.push_back(topic_record(random));
  return records;
}

Source read_once(std::vector<Record> records) {
  return from_generator([all = std::move(records), at = size_t{0}](Record& record) mutable {
    if (at < all.size()) record = all[at];
    return at++ < all.size();
  });
}

std::vector<Options> each_kind() {
  std::vector<Options> all;
  for (const Settings& settings : std::vector<Settings>{
           {{"subsample", {"0"}}},
           {{"model", {"cbow"}}, {"subsample", {"0"}}},
           {{"model", {"lm"}}, {"loss", {"hsigmoid"}}},
           {{"model", {"classifier"}}},
           {{"model", {"classifier"}}, {"compatible", {"fasttext"}}, {"buckets", {"1000"}}}}) {
    Options& options = all.emplace_back(resolve_options(settings));
    options.dim = 8;
    options.epochs = 3;
    options.deterministic = true;
  }
  return all;
}

std::vector<float> weights_of(const TrainedModel& model) {
  const Weights table(model, "input");
  std::vector<float> all;
  for (size_t id = 0; id < table.rows(); ++id)
    std::ranges::copy(table.row(id), std::back_inserter(all));
  return all;
}

template <class Action>
std::optional<ErrorKind> failure_of(const Action& action) {
  try {
    action();
  } catch (const Exception& error) {
    return error.kind();
  }
  return std::nullopt;
}

double metric(const Evaluation& evaluation) {
  return std::get<Fraction>(evaluation.metrics[0].value).value;
}

}  // namespace

TEST_CASE("each kind learns the same from a file, from memory and from a generator, all at once") {
  const std::vector<Record> records = topic_records(300);
  const TempDir folder;
  std::string lines;
  for (const Record& record : records)
    lines +=
        fmt::format(R"({{"text": "{}", "label": "{}"}}{})", record.text, record.labels[0], '\n');
  const Source file = from_files({folder.write("topics.jsonl", lines)});
  for (const Options& options : each_kind()) {
    const auto weights_from = [&](const Source& source) {
      return weights_of(train({source}, options));
    };
    auto from_memory = std::async(std::launch::async, weights_from, from_records(records));
    auto generated = std::async(std::launch::async, weights_from, read_once(records));
    const std::vector<float> expected = weights_from(file);
    CHECK(std::set(expected.begin(), expected.end()).size() > 100);
    CHECK(from_memory.get() == expected);
    CHECK(generated.get() == expected);
  }
}

TEST_CASE("a classifier is tuned on a source that is read once, and answers in batches") {
  const std::vector<Record> records = topic_records(600);
  const auto [kept, held_out] = split(read_once(records), 0.25);
  const TrainedModel model = train({kept, {held_out}}, default_options("classifier"));
  CHECK(metric(evaluate(model, held_out)) == 1);
  CHECK(describe(model).history.back().validation.front().value == 1);
  CHECK(metric(evaluate(quantize(model), held_out)) == 1);

  const auto answers = predict(model, from_records(records), {.k = 2}, {.threads = 3});
  REQUIRE(answers.size() == records.size());
  for (size_t i = 0; i < records.size(); ++i) {
    CHECK(model.labels()[answers[i][0].id] == records[i].labels[0]);
    CHECK(answers[i][1].probability == model.predict(records[i].text, 2)[1].score);
  }

  for (const std::vector<Source>& valid : {std::vector<Source>(), {held_out}}) {
    const TrainedModel best =
        tune({read_once(records), valid}, each_kind()[3],
             {.seconds = 20,
              .fixed = {"lr", "epochs", "dim", "negatives", "l2", "dropout", "tokenizer",
                        "word_ngrams", "char_ngrams", "min_count"}});
    CHECK(metric(evaluate(best, held_out)) == 1);
  }
}

TEST_CASE("vectors outlive their model, and a model in memory trains further") {
  Options options = each_kind()[0];
  const TrainedModel first = train({from_records(topic_records(300))}, options);
  options.dim = kAuto;
  options.lr = 0;
  const Vectors vectors(
      train({.input = from_texts({"x y x y x y x y x y"}), .initial = first}, options));
  CHECK(vectors.words().size() == first.words().size() + 2);
  CHECK(vectors.at("w3") == first.word_vector("w3"));
  CHECK(std::ranges::equal(vectors.matrix().row(vectors.find("w3")), vectors.at("w3")));

  const std::vector<Query> queries{{}, {{"w3"}}};
  const auto answers = NearestWords(Vectors(first)).find(queries, 1);
  CHECK(answers[0].empty());
  CHECK(first.words()[answers[1][0].id] == first.neighbors("w3")[0].name);
  const Embeddings texts = embed(first, from_texts({"", "w3"}));
  CHECK(texts.values.size() == 2 * texts.dim);
  CHECK(texts.values[texts.dim] / texts.values[texts.dim + 1] ==
        doctest::Approx(vectors.at("w3")[0] / vectors.at("w3")[1]));
}

TEST_CASE("progress arrives on the caller's thread, in its spelling, and may throw") {
  struct Listener final : Progress {
    void update(const Status& /*status*/) override { hear(); }
    void note(std::string_view /*text*/) override { hear(); }
    void warn(std::string_view text) override {
      hear();
      warnings += text;
      if (throws) throw std::logic_error("from the listener");
    }
    std::string spell_key(std::string_view key) const override { return fmt::format("{}=", key); }
    void hear() { threads.insert(std::this_thread::get_id()); }

    std::set<std::thread::id> threads;
    std::string warnings;
    bool throws = false;
  } listener;
  const Source source = from_records(topic_records(3000));
  Options options = default_options("skipgram");
  train({source}, options, {.progress = &listener, .threads = 4});
  CHECK(listener.threads == std::set{std::this_thread::get_id()});
  CHECK_MENTIONS(listener.warnings, "raise subsample= or");

  listener.throws = true;
  options.epochs = 1'000'000;
  CHECK_THROWS_WITH_AS(train({source}, options, {&listener}), "from the listener",
                       std::logic_error);
}

TEST_CASE("work on an endless source ends when it is cancelled") {
  const auto cancelled = [](const auto& work) {
    std::stop_source stop;
    Random random(1);
    size_t count = 0;
    const Source endless = from_generator([&](Record& record) {
      record = topic_record(random);
      if (++count == 1000) stop.request_stop();
      return true;
    });
    CHECK(failure_of([&] { work(endless, Context{.cancel = stop.get_token()}); }) ==
          ErrorKind::interrupted);
    CHECK(count == 1000);
  };
  for (const Options& options : each_kind()) {
    cancelled(
        [&](const Source& source, const Context& context) { train({source}, options, context); });
    cancelled([&](const Source& source, const Context& context) {
      tune({source}, options, {}, context);
    });
    const TrainedModel model = train({from_records(topic_records(100))}, options);
    cancelled([&](const Source& source, const Context& context) {
      evaluate(model, source, {}, context);
    });
    cancelled([&](const Source& source, const Context& context) { embed(model, source, context); });
  }
}

TEST_CASE("work on a whole model ends when it is cancelled") {
  std::stop_source stop;
  stop.request_stop();
  const Context context{.cancel = stop.get_token()};
  for (const Options& options : each_kind()) {
    const TrainedModel model = train({from_records(topic_records(100))}, options);
    const Vectors vectors(model);
    CHECK(failure_of([&] { return NearestWords(vectors, {}, context); }) == ErrorKind::interrupted);
    CHECK(failure_of([&] { vectors.classes(2, context); }) == ErrorKind::interrupted);
    // The search for a size stops before it finds that there is none.
    CHECK(failure_of([&] { quantize(model, {.max_size = 1}, context); }) == ErrorKind::interrupted);
  }
}

TEST_CASE("a run that is stopped as it validates resumes to the same model") {
  struct StopAtOnce final : Progress {
    void protect_work() override { stop.request_stop(); }
    std::stop_source stop;
  };
  const TempDir folder;
  const std::vector<Record> records = topic_records(20);  // one chunk, so an epoch ends first
  const TrainingData data{from_records(records), {from_records(topic_records(40))}};
  Options options = default_options("lm");
  options.min_count = 1;
  options.epochs = 3;
  options.deterministic = true;
  const TrainedModel unbroken = train(data, options);

  options.output = folder.path("m.wk");
  StopAtOnce listener;
  CHECK(failure_of([&] {
          train(data, options, {&listener, listener.stop.get_token()});
        }) == ErrorKind::interrupted);
  CHECK(describe(TrainedModel(options.output + ".ckpt")).history.at(0).validation.empty());
  options.resume = true;
  const TrainedModel resumed = train(data, options);
  CHECK(weights_of(resumed) == weights_of(unbroken));
  CHECK(describe(resumed).history.at(0).validation.at(0).value ==
        describe(unbroken).history.at(0).validation.at(0).value);
  CHECK(folder.names() == std::vector<std::string>{"m.wk"});
}

TEST_CASE("mistakes come with their kind") {
  const Source source = from_records(topic_records(50));
  const auto with = [&](const auto& change) {
    Options options = default_options("classifier");
    change(options);
    return error_of([&] { train({source}, options); });
  };
  CHECK_MENTIONS(with([](Options& o) { o.lr = NAN; }), "--lr: expected a number");
  CHECK_MENTIONS(with([](Options& o) { o.loss = LossKind::negative_sampling; }),
                 "--loss: model classifier cannot");
  CHECK_MENTIONS(with([](Options& o) { o.model = "forest"; }), "--model: expected one of skipgram");
  CHECK_MENTIONS(with([](Options& o) { o.resume = true; }), "beside the output");
  CHECK(failure_of([] { train({}, {}); }) == ErrorKind::usage);
  CHECK(failure_of([] { train({}, {.input = {"no-such-file"}}); }) == ErrorKind::cannot_open);
  CHECK(failure_of([] { train({from_texts({})}, {}); }) == ErrorKind::failed);
  CHECK(failure_of([] { from_texts({"a", "b"}, {"x"}); }) == ErrorKind::usage);
  const Source broken = from_generator([](Record&) -> bool { throw std::range_error("mine"); });
  CHECK_THROWS_AS(train({broken}, {}), std::range_error);
}

}  // namespace wordkiln
