#pragma once

namespace wordkiln {

inline constexpr const char* kSkipgram = "skipgram";
inline constexpr const char* kCbow = "cbow";
inline constexpr const char* kDoc2vec = "doc2vec";

}  // namespace wordkiln
