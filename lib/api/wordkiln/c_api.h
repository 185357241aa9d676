/* wordkiln for C, and for any language that can call it. Texts are UTF-8 and come with their
 * length. Any number of threads may use one model at once. */

#pragma once

#include <stddef.h>

#include "wordkiln/base/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct wordkiln_model wordkiln_model;

typedef struct {
  const char* label; /* or next word; not NUL-terminated, and it lasts as long as the model */
  size_t label_size;
  float probability;
} wordkiln_prediction;

/* Such as "0.2.0". */
WORDKILN_EXPORT const char* wordkiln_version(void);

/* Opens a .wk, word2vec, GloVe or fastText file. NULL on failure. */
WORDKILN_EXPORT wordkiln_model* wordkiln_open(const char* path);

/* Stores up to `k` predictions that reach `threshold`, likeliest first. Returns how many, or -1. */
WORDKILN_EXPORT ptrdiff_t wordkiln_predict(const wordkiln_model* model, const char* text,
                                           size_t text_size, float threshold,
                                           wordkiln_prediction* predictions, size_t k);

/* Stores a regressor's score for a text. Returns 0, or -1. */
WORDKILN_EXPORT int wordkiln_estimate(const wordkiln_model* model, const char* text,
                                      size_t text_size, double* score);

/* Stores up to `capacity` values of a word's vector. Returns the vector's whole length, 0 if the
 * model has none for the word, or -1. */
WORDKILN_EXPORT ptrdiff_t wordkiln_vector(const wordkiln_model* model, const char* word,
                                          size_t word_size, float* values, size_t capacity);

/* Why this thread's last failed call failed. It lasts until the thread's next failure. */
WORDKILN_EXPORT const char* wordkiln_error(void);

/* NULL is allowed. */
WORDKILN_EXPORT void wordkiln_close(wordkiln_model* model);

#ifdef __cplusplus
}
#endif
