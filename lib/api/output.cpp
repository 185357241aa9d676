#include "wordkiln/output.h"

#include "wordkiln/base/supervise.h"
#include "wordkiln/io/parallel_writer.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {

std::string display_name(std::string_view path) { return input_name(path); }

void check_writable(const std::string& output, const std::vector<std::string>& inputs) {
  check_output(output, inputs);
}

void write_file(const std::string& path, std::string_view header, size_t count,
                const std::function<void(size_t, std::string&)>& append, const Context& context) {
  supervise(context, [&](const Context& inner) {
    OutputFile file(path);
    file.write(header);
    write_each_in_parallel(file, count, inner.thread_count(), [&](size_t index, std::string& text) {
      inner.check_stop();
      append(index, text);
    });
    file.commit();
  });
}

}  // namespace wordkiln
