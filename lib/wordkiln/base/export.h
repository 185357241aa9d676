#pragma once

// Marks what the shared library offers. All else in it is hidden.
#define WORDKILN_EXPORT __attribute__((visibility("default")))
