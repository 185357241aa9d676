#pragma once

#include <vector>

#include "wordkiln/vectors/neighbors.h"

namespace wordkiln {

struct MapPoint {
  float x = 0;
  float y = 0;
  Neighbors neighbors;  // among the words on the map, by their true cosines
};

// Lays the most frequent words out in a plane, so that neighbours lie together. Point i is word i.
std::vector<MapPoint> map_words(const WordVectors& vectors, const Context& context);

}  // namespace wordkiln
