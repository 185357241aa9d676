#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/input_options.h"
#include "wordkiln/io/record.h"

// Labels in the forms that people store them in.
namespace wordkiln {

// Throws UsageError if the options name two places for the labels.
void check_label_options(const InputOptions& options);

// How to read labels that are in no field, for a message.
std::string label_from_advice();

// Whether one field holds all of a record's labels.
bool has_label_field(const InputOptions& options);

// The items of `label_columns`, split at commas unless they are one of `names` as they stand.
std::vector<std::string> label_column_names(const InputOptions& options,
                                            std::span<const std::string> names = {});

// The label of one of those columns. The options spell it, so that it is the same in every file.
std::string label_of_column(std::string_view column, const InputOptions& options);

// A number from 0 to 1, or a word such as true or no.
std::optional<double> parse_share(std::string_view text);

// The items of a list that Python, NumPy, JSON, R or PostgreSQL wrote, such as ['a', 'b'], each
// with a share of 1; or those of a map of shares. Nothing if `text` is neither.
std::optional<std::vector<LabelShare>> parse_list(std::string_view text);

void add_label(Record& record, std::string_view label);

// Adds the label or, given a separator, the labels in a field. If that is a comma or a space, the
// field may also be a list. It may always be a map of shares.
void add_labels(Record& record, std::string_view field, std::string_view separator);

// These add to the record's shares. An empty share is 0. They return what is wrong
// with a share, or nothing.
std::string add_label_by_share(Record& record, std::string_view label, std::string_view share);
// The labels are `names`, or without them the positions from 0.
std::string add_labels_by_position(Record& record, std::span<const std::string_view> shares,
                                   std::span<const std::string> names);

// The shares in a field such as [0, 0, 1] or 0|0|1.
std::vector<std::string_view> split_shares(std::string_view field);

// Keeps the order of a usual number of labels; sorts a great many, to stay quick.
void remove_repeats(std::vector<std::string>& labels);

}  // namespace wordkiln
