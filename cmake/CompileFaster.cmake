# compile_faster(TARGET [HEADER...]) shortens a target's build and leaves its code as it is.
function(compile_faster target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <atomic> <bit> <charconv> <chrono> <cmath> <cstring> <functional> <map>
    <memory> <mutex> <numeric> <optional> <span> <string> <variant> <vector> <fmt/format.h> ${ARGN})
  # By default GCC spends a sixth of its time on collecting its own garbage. The size is in KB.
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=524288>)
endfunction()
