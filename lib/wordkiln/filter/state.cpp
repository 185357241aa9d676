#include "wordkiln/filter/state.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <filesystem>
#include <iterator>

#include "wordkiln/formats/wk_file.h"
#include "wordkiln/io/descriptor.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {
namespace {

namespace fs = std::filesystem;

constexpr size_t kDigestSize = 32;
constexpr size_t kHeaderSize = 2 * kDigestSize;  // of the settings, and of the basis

std::string digits_of(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}
std::string digest_of(std::string_view bytes) {
  return digits_of(XXH3_128bits(bytes.data(), bytes.size()));
}

// `bad_records` is left out: a run that a bad record ended may go on under `skip`.
std::string digest_of_settings(const Steps& steps, const FilterOptions& options) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  const auto add = [&](std::string_view bytes) {
    XXH3_128bits_update(&state, bytes.data(), bytes.size());
  };
  for (const Step& step : steps) {
    write_wk(step.model(), add);
    add(step.description());
  }
  const InputOptions& reading = options.reading;
  add(fmt::format("\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", options.annotate, options.annotate_in,
                  static_cast<int>(reading.input_format), static_cast<int>(reading.label_from),
                  reading.encoding, reading.quote, reading.escape, reading.label_field,
                  reading.id_field, fmt::join(reading.text_field, "\n")));
  return digits_of(XXH3_128bits_digest(&state));
}

// Hidden, so that it is no input when the folder that holds it is one.
std::string folder_beside(const std::string& output) {
  std::error_code ignored;
  fs::path folder = fs::weakly_canonical(fs::absolute(output, ignored), ignored);
  if (!folder.has_filename()) folder = folder.parent_path();
  return folder.parent_path() / ("." + folder.filename().string() + ".wordkiln");
}

std::string read_header(std::istream&& file) {
  std::string header(kHeaderSize, '\0');
  return file.read(header.data(), kHeaderSize) ? header : "";
}

}  // namespace

std::string version_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

RunState::RunState(const std::string& output, const Steps& steps, const FilterOptions& options,
                   const Context& context) {
  if (output != kStandardStream) {
    folder_ = folder_beside(output);
    settings_ = digest_of_settings(steps, options);
    if (!context.cluster.agree(settings_))
      throw Error("the ranks have different models or rules; give them all the same");
    existed_ = context.cluster.any(is_directory(folder_));
    mkdir(folder_.c_str(), 0777);
    if (access(folder_.c_str(), W_OK | X_OK) == 0) return;
    if (context.cluster.rank() == 0) {
      context.warn(message("{}: cannot be written, so $resume will not know how this run was made",
                           printable(folder_)));
    }
  }
  folder_.clear();
  if (std::none_of(steps.begin(), steps.end(),
                   [](const Step& step) { return step.conditions().top.has_value(); })) {
    return;
  }
  settings_ = digest_of("");
  folder_ = temp_directory(context.temp_dir) + "/wordkiln-XXXXXX";
  if (mkdtemp(folder_.data()) == nullptr)
    throw Error("{}: cannot be made: {}; set TMPDIR", printable(folder_), system_message());
  is_temporary_ = true;
}

RunState::~RunState() {
  std::error_code ignored;
  if (is_temporary_) fs::remove_all(folder_, ignored);
}

std::string RunState::tally_path(const FilterFile& file) const {
  return fmt::format("{}/{}.done", folder_, digest_of(file.name));
}

std::string RunState::verdicts_path(const FilterFile& file, size_t step) const {
  return fmt::format("{}/{}.step{}", folder_, digest_of(file.name), step + 1);
}

std::string RunState::header(std::string_view basis) const { return settings_ + digest_of(basis); }

bool RunState::is_current(const std::string& path, std::string_view basis) const {
  return read_header(std::ifstream(path)) == header(basis);
}

void RunState::forget(const FilterFile& file) const {
  if (!folder_.empty()) unlink(tally_path(file).c_str());
}

void RunState::refuse_changes(const FilterFile& file) const {
  if (folder_.empty() || !file_exists(file.output)) return;
  const std::string saved = read_header(std::ifstream(tally_path(file)));
  if (saved.empty() || saved.starts_with(settings_)) return;
  throw UsageError(
      "{}: the models, rules or options have changed since this was written; leave out $resume to "
      "start again, or choose another $output",
      printable(file.output));
}

void RunState::save_tally(const FilterFile& file, std::string_view basis,
                          std::string_view tally) const {
  if (folder_.empty() || is_temporary_) return;
  OutputFile saved(tally_path(file));
  saved.write(header(basis) + digest_of(tally));
  saved.write(tally);
  saved.commit();
}

std::optional<std::string> RunState::load_tally(const FilterFile& file,
                                                std::string_view basis) const {
  if (folder_.empty()) return std::nullopt;
  std::ifstream saved(tally_path(file));
  const std::string bytes(std::istreambuf_iterator<char>(saved), {});
  std::string tally = bytes.substr(std::min(bytes.size(), kHeaderSize + kDigestSize));
  if (!bytes.starts_with(header(basis) + digest_of(tally))) return std::nullopt;
  return tally;
}

VerdictReader::VerdictReader(const std::string& path, const Steps& steps)
    : path_(path), steps_(steps.size()), file_(path) {
  if (!file_.ignore(kHeaderSize)) throw cannot_open(path);
}

bool VerdictReader::next(Verdict verdict) {
  file_.read(reinterpret_cast<char*>(verdict.data()),
             static_cast<std::streamsize>(verdict.size_bytes()));
  if (file_.eof() && file_.gcount() == 0) return false;
  if (file_ && verdict[0] >= 0 && verdict[0] <= static_cast<float>(steps_)) return true;
  throw Error("{}: these saved scores are damaged; remove the file", printable(path_));
}

}  // namespace wordkiln
