#include "app/output.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include "app/errors.h"

namespace wordkiln::app {
namespace {

void check_write(bool succeeded) {
  if (!succeeded)
    throw Error("cannot write to standard output: {}", std::generic_category().message(errno));
}

}  // namespace

void print(std::string_view text) {
  check_write(text.empty() || std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
}

void flush_output() { check_write(std::fflush(stdout) == 0); }

bool output_is_terminal() { return isatty(STDOUT_FILENO) == 1; }

}  // namespace wordkiln::app
