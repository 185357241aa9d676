// Prints the three likeliest labels of a text.

#include <wordkiln/wordkiln.h>

#include <exception>
#include <iostream>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: predict MODEL TEXT\n";
    return 2;
  }
  try {
    const wordkiln::TrainedModel model(argv[1]);
    for (const auto& [label, probability] : model.predict(argv[2], 3)) {
      std::cout << label << '\t' << probability << '\n';
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
