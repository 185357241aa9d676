// Trains a classifier on strings in memory and saves it. Then cancels a long run from another
// thread.

#include <wordkiln/train.h>

#include <chrono>
#include <iostream>
#include <thread>

namespace {

struct Log final : wordkiln::Progress {
  void warn(std::string_view text) override { std::cerr << "warning: " << text << '\n'; }
};

void train_until_cancelled(const wordkiln::Source& tickets, wordkiln::Options options) {
  options.epochs = 1'000'000;
  options.dim = 4096;
  std::stop_source stop;
  const std::jthread timer([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    stop.request_stop();
  });
  try {
    wordkiln::train({tickets}, options, {.cancel = stop.get_token()});
  } catch (const wordkiln::Exception& error) {
    if (error.kind() != wordkiln::ErrorKind::interrupted) throw;
    std::cout << "cancelled\n";
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: train OUTPUT\n";
    return 2;
  }
  try {
    const wordkiln::Source tickets = wordkiln::from_texts(
        {"my parcel is late", "the parcel never came", "I was charged twice", "refund my card"},
        {"shipping", "shipping", "billing", "billing"});
    const wordkiln::Options options = wordkiln::default_options("classifier");
    Log log;
    const wordkiln::TrainedModel model = wordkiln::train({tickets}, options, {.progress = &log});
    std::cout << model.predict("where is my parcel").front().name << '\n';

    train_until_cancelled(tickets, options);
    model.save(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
