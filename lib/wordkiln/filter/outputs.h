#pragma once

#include <span>
#include <string>
#include <vector>

namespace wordkiln {

struct FilterFile {
  std::string input;
  std::string output;
};

// Gives each input file an output of the same name in `directory`; a directory's files keep their
// paths below it. Throws UsageError if two would share one, or if one would replace an input.
// If `directory` is `-`, every output is that.
std::vector<FilterFile> plan_filter(std::span<const std::string> inputs,
                                    const std::string& directory);

}  // namespace wordkiln
