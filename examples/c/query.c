/* Prints the likeliest labels of a text, or the vector of a word. */

#include <stdio.h>
#include <string.h>
#include <wordkiln/c_api.h>

enum { kLabels = 3, kValues = 8 };

static ptrdiff_t print_labels(const wordkiln_model* model, const char* text) {
  wordkiln_prediction best[kLabels];
  const ptrdiff_t count = wordkiln_predict(model, text, strlen(text), 0, best, kLabels);
  for (ptrdiff_t i = 0; i < count; ++i) {
    printf("%.*s\t%g\n", (int)best[i].label_size, best[i].label, best[i].probability);
  }
  return count;
}

static ptrdiff_t print_vector(const wordkiln_model* model, const char* word) {
  float values[kValues];
  const ptrdiff_t dim = wordkiln_vector(model, word, strlen(word), values, kValues);
  for (ptrdiff_t i = 0; i < dim && i < kValues; ++i) printf("%.9g\n", values[i]);
  return dim;
}

int main(int argc, char** argv) {
  if (argc != 4) {
    fprintf(stderr, "usage: query labels|vector MODEL TEXT (wordkiln %s)\n", wordkiln_version());
    return 2;
  }
  wordkiln_model* model = wordkiln_open(argv[2]);
  const int failed =
      model == NULL ||
      (strcmp(argv[1], "vector") == 0 ? print_vector : print_labels)(model, argv[3]) < 0;
  if (failed) fprintf(stderr, "%s\n", wordkiln_error());
  wordkiln_close(model);
  return failed;
}
