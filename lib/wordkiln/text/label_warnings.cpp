#include "wordkiln/text/label_warnings.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/io/labels.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln {
namespace {

constexpr size_t kMostStudied = 2000;
constexpr size_t kLongestStudied = 2000;
constexpr size_t kFewestToCallUnique = 20;

// Each of these checks returns its warning, or nothing.
class Labels {
 public:
  Labels(const Vocabulary& all, size_t records) : all_(all), records_(records) {
    for (size_t id = 0; id < std::min(all.size(), kMostStudied); ++id) {
      sample_.push_back(all[id].substr(0, kLongestStudied));
    }
  }

  std::string flags() const {
    const auto counts = all_.counts();
    const bool both_at_once = all_.size() == 2 && parse_share(all_[0]) && parse_share(all_[1]) &&
                              2 * (counts[0] + counts[1]) > 3 * records_;
    const size_t width = split_shares(sample_[0]).size();
    const bool written_out =
        width > 1 && std::all_of(sample_.begin(), sample_.end(), [&](std::string_view label) {
          const auto shares = split_shares(label);
          return shares.size() == width && std::all_of(shares.begin(), shares.end(), parse_share);
        });
    if (!both_at_once && !written_out) return {};
    return message(
        "the labels look like lists of 0 and 1, with a position for each label; to read them so, "
        "pass $label_from positions");
  }

  // Whole numbers may be the ids of classes, unless each has hardly any records.
  std::string measurements() const {
    constexpr size_t kFewestValues = 8;
    constexpr size_t kFewestWholeValues = 50;
    size_t numbers = 0;
    size_t fractions = 0;
    std::string_view example;
    for (const std::string_view label : sample_) {
      const auto number = parse_number<double>(trim(label));
      numbers += number ? 1 : 0;
      if (number && *number != std::trunc(*number) && fractions++ == 0) example = label;
    }
    if (20 * numbers < 19 * sample_.size()) return {};
    const bool are_fractions = sample_.size() >= kFewestValues && 3 * fractions >= numbers;
    const bool are_counts = sample_.size() >= kFewestWholeValues && 3 * all_.size() > records_;
    if (!are_fractions && !are_counts) return {};
    return message(
        "the {} labels, such as {}, look like measurements, but each is a class of its own; to "
        "predict a number, pass $model regressor",
        all_.size(), quote(are_fractions ? example : sample_[0]));
  }

  std::string lists() const {
    const auto example = most_are([](std::string_view label) {
      return parse_list(label) && label.find_first_of(",'\"0123456789") != std::string_view::npos;
    });
    if (!example) return {};
    return message(
        "{} looks like a list, but is one label; to split such lists, pass $label_separator ,",
        quote(*example));
  }

  std::string quoted() const {
    const auto example = most_are([](std::string_view label) {
      return label.size() > 2 && label.starts_with('\'') && label.ends_with('\'');
    });
    if (!example) return {};
    return message("labels such as {} keep their single quotes; to drop them, pass $quote \"'\"",
                   printable(*example));
  }

  std::string joined() const {
    for (const std::string_view separator :
         {",", "|", ";", "#", "\t", "+", "&", "/", " ", "__label__"}) {
      const auto example = joined_by(separator);
      if (!example) continue;
      return message(
          "{} looks like several labels, but is one; to split it, pass $label_separator {}",
          quote(*example), separator == "\t" ? "with a tab" : quote(separator));
    }
    return {};
  }

  std::string unique() const {
    const size_t once = std::count(all_.counts().begin(), all_.counts().end(), 1);
    if (records_ < kFewestToCallUnique || 10 * once < 9 * std::max(records_, all_.size()))
      return {};
    return message(
        "nearly every label, such as {}, occurs only once; if they are ids or texts, name another "
        "$label_field, and if they are several joined, pass $label_separator",
        quote(sample_[0]));
  }

 private:
  template <class Test>
  std::optional<std::string_view> most_are(Test test) const {
    const size_t count = std::count_if(sample_.begin(), sample_.end(), test);
    if (2 * count <= sample_.size()) return std::nullopt;
    return *std::find_if(sample_.begin(), sample_.end(), test);
  }

  // The evidence is parts that are labels themselves, or that recur in many combinations. A
  // separator that ordinary names hold, as in `very good` or `news/sport`, needs more of it.
  std::optional<std::string_view> joined_by(std::string_view separator) const {
    std::optional<std::string_view> example;
    std::set<std::string> parts;
    size_t made_of_labels = 0;
    for (const std::string_view label : sample_) {
      Record split;
      add_labels(split, label, separator);
      parts.insert(split.labels.begin(), split.labels.end());
      if (split.labels.size() < 2) continue;
      const bool all_known = std::all_of(
          split.labels.begin(), split.labels.end(),
          [&](const std::string& part) { return all_.find(part) != Vocabulary::kAbsent; });
      if (all_known ? made_of_labels++ == 0 : !example) example = label;
    }
    const size_t needed = separator.find_first_of("&/ ") == 0 ? 2 : 1;
    const bool is_evident = separator == kLabelPrefix || made_of_labels >= needed ||
                            sample_.size() > needed * parts.size();
    return is_evident ? example : std::nullopt;
  }

  const Vocabulary& all_;
  size_t records_;
  std::vector<std::string_view> sample_;
};

}  // namespace

void warn_of_malformed_labels(const Vocabulary& labels, size_t records, Progress& progress) {
  if (labels.empty()) return;
  const Labels studied(labels, records);
  for (const auto check : {&Labels::flags, &Labels::measurements, &Labels::lists, &Labels::quoted,
                           &Labels::joined, &Labels::unique}) {
    if (const std::string warning = (studied.*check)(); !warning.empty())
      return progress.warn(warning);
  }
}

void warn_of_fading_labels(const Vocabulary& before, const Vocabulary& now, Progress& progress) {
  constexpr double kFadingRatio = 10;  // of a label's share of the records, before and now
  constexpr double kWorrisomeShare = 0.25;
  const auto total = [](const Vocabulary& labels) {
    return std::accumulate(labels.counts().begin(), labels.counts().end(), 0.0);
  };
  const double total_before = total(before);
  const double total_now = total(now);
  std::vector<size_t> fading;
  double lost = 0;
  for (size_t id = 0; id < before.size(); ++id) {
    const uint32_t same = now.find(before[id]);
    const double share = static_cast<double>(before.counts()[id]) / total_before;
    const double count = same == Vocabulary::kAbsent ? 0 : static_cast<double>(now.counts()[same]);
    if (!(kFadingRatio * count < share * total_now)) continue;
    fading.push_back(id);
    lost += share;
  }
  if (lost < kWorrisomeShare) return;
  progress.warn(message(
      "the input has few or no records for {} of the {} labels of $init, such as {}, so the model "
      "will forget them and lose accuracy: they were {:.0f}% of its data; train on the old records "
      "together with the new",
      fading.size(), before.size(), quote(before[fading.front()]), 100 * lost));
}

}  // namespace wordkiln
