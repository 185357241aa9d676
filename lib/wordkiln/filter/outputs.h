#pragma once

#include <span>
#include <string>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/filter/settings.h"

namespace wordkiln {

struct FilterFile {
  std::string input;
  std::string name;  // unique in its run
  std::string output;
  std::string rejects;  // empty if they are not wanted
};

// Gives each input file an output of the same name in `directory`, and one among the rejects; a
// directory's files keep their paths below it. If `directory` is `-`, every output is that. Throws
// UsageError if two would share a file, or if one or the statistics would replace an input.
std::vector<FilterFile> plan_filter(std::span<const std::string> inputs,
                                    const std::string& directory, const FilterOptions& options);

// Of inputs that are empty though compressed, and of other files among the outputs.
void warn_of_doubtful_files(std::span<const FilterFile> files, const std::string& directory,
                            const FilterOptions& options, const Context& context);

// Whether the whole file is a single record.
bool is_one_document(const FilterFile& file, const FilterOptions& options);

}  // namespace wordkiln
