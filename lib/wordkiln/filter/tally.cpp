#include "wordkiln/filter/tally.h"

#include <cstring>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/base/json.h"

namespace wordkiln {
namespace {

constexpr int kIgnoredBits = 13;  // ten of the mantissa are left, so a bin is at most 0.1% wide
constexpr uint64_t kPercentiles[] = {1, 5, 10, 20, 25, 30, 40, 50, 60, 70, 75, 80, 90, 95, 99};

template <class T>
void put(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
T take(std::string_view& bytes) {
  T value;
  if (bytes.size() < sizeof value) throw Error("the saved statistics are cut short");
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

}  // namespace

void Tally::add_to(Histogram& histogram, float score, uint64_t count) {
  if (std::isnan(score)) return;
  Bin& bin = histogram[ordered_bits(score) >> kIgnoredBits];
  bin = {bin.count + count, std::min(bin.lowest, score)};
}

void Tally::add(const Steps& steps, Verdict verdict) {
  ++rejected_[Steps::rejected_by(verdict)];
  for (size_t step = 0; step < steps.size() && Steps::reaches(verdict, step); ++step)
    add_to(histograms_[step], steps.score(verdict, step), 1);
}

std::string Tally::to_bytes() const {
  std::string bytes;
  put(bytes, bad_records);
  put(bytes, kept_empty);
  for (const uint64_t count : rejected_) put(bytes, count);
  for (const Histogram& histogram : histograms_) {
    put<uint64_t>(bytes, histogram.size());
    for (const auto& [key, bin] : histogram) {
      put(bytes, bin.lowest);
      put(bytes, bin.count);
    }
  }
  return bytes;
}

void Tally::add_bytes(std::string_view bytes) {
  bad_records += take<uint64_t>(bytes);
  kept_empty += take<uint64_t>(bytes);
  for (uint64_t& count : rejected_) count += take<uint64_t>(bytes);
  for (Histogram& histogram : histograms_) {
    for (auto bins = take<uint64_t>(bytes); bins > 0; --bins) {
      const auto lowest = take<float>(bytes);
      add_to(histogram, lowest, take<uint64_t>(bytes));
    }
  }
}

std::vector<std::pair<double, float>> Tally::quantiles_of(const Histogram& histogram) {
  std::vector<Bin> bins;
  uint64_t total = 0;
  for (const auto& [key, bin] : histogram) total += bins.emplace_back(bin).count;
  if (total == 0) return {};
  std::sort(bins.begin(), bins.end(), [](Bin a, Bin b) { return a.lowest < b.lowest; });
  std::vector<std::pair<double, float>> quantiles;
  auto bin = bins.begin();
  uint64_t reached = bin->count;
  for (const uint64_t percent : kPercentiles) {
    while (100 * reached < percent * total) reached += (++bin)->count;
    quantiles.emplace_back(static_cast<double>(percent) / 100, bin->lowest);
  }
  return quantiles;
}

FilterStats Tally::stats(const Steps& steps) const {
  FilterStats stats{.records = std::accumulate(rejected_.begin(), rejected_.end(), uint64_t{0}),
                    .kept = kept(),
                    .bad_records = bad_records};
  uint64_t seen = stats.records;
  for (size_t step = 0; step < steps.size(); seen -= rejected_[step++]) {
    stats.steps.push_back(
        {steps[step].name(), seen, rejected_[step], quantiles_of(histograms_[step])});
  }
  return stats;
}

std::string stats_json(const FilterStats& stats) {
  JsonWriter json;
  json.begin_object().field("records", stats.records).field("kept", stats.kept);
  json.field("bad_records", stats.bad_records).field("files", stats.files);
  json.key("steps").begin_array();
  for (const auto& [name, seen, dropped, quantiles] : stats.steps) {
    json.begin_object().field("name", name).field("seen", seen).field("dropped", dropped);
    json.key("quantiles").begin_object();
    for (const auto& [share, score] : quantiles) json.field(fmt::format("{}", share), score);
    json.end_object().end_object();
  }
  return json.end_array().end_object().text();
}

}  // namespace wordkiln
