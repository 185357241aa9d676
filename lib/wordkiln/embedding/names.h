#pragma once

namespace wordkiln {

inline constexpr const char* kSkipgram = "skipgram";
inline constexpr const char* kCbow = "cbow";

}  // namespace wordkiln
