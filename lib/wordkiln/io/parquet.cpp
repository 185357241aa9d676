#include "wordkiln/io/parquet.h"

#include <dlfcn.h>
#include <unistd.h>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/io/descriptor.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {
namespace {

bool begins_as_parquet(const std::string& path) {
  constexpr std::string_view kStart = "PAR1\x15";  // the magic, and a page's or the footer's header
  char head[kStart.size()];
  return pread(Descriptor::open_input(path).number(), head, sizeof head, 0) == sizeof head &&
         std::string_view(head, sizeof head) == kStart;
}

bool is_regular(const std::string& path) {
  return path != kStandardStream && total_size({&path, 1}).has_value();
}

}  // namespace

bool is_parquet(const std::string& path, const InputOptions& options) {
  if (options.input_format == InputFormat::parquet) return true;
  if (options.input_format == InputFormat::automatic && ascii_lower(path).ends_with(".parquet"))
    return true;
  return is_regular(path) && begins_as_parquet(path);
}

std::unique_ptr<ParquetFile> open_parquet(const std::string& path) {
  if (!is_regular(path)) {
    throw Error("{}: Parquet is read from its end, which a pipe cannot give; save it as a file",
                input_name(path));
  }
  void* module = dlopen("libwordkiln_parquet.so", RTLD_NOW);
  void* entry = module != nullptr ? dlsym(module, "wordkiln_open_parquet") : nullptr;
  if (entry == nullptr) {
    throw Error(
        "{}: this wordkiln cannot read Parquet ({}); run `pip install 'wordkiln[parquet]'`, which "
        "brings the right pyarrow to Python 3.11 or later, or in a checkout scripts/build",
        input_name(path), printable(dlerror()));
  }
  std::unique_ptr<ParquetFile> file;
  blaming_parquet(path, [&] {
    file.reset(reinterpret_cast<decltype(&wordkiln_open_parquet)>(entry)(path.c_str()));
  });
  return file;
}

void blaming_parquet(const std::string& path, const std::function<void()>& calls) {
  try {
    calls();
  } catch (const Exception&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw Error("{}: cannot be read as Parquet, and may be truncated or damaged: {}",
                input_name(path), printable(trim(error.what())));
  }
}

}  // namespace wordkiln
