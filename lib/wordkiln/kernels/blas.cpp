#include "wordkiln/kernels/blas.h"

#include <cblas.h>
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <sys/mman.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <new>
#include <string>

#include "wordkiln/base/error.h"

namespace wordkiln {
namespace {

// OpenBLAS goes by model number, and gives a CPU newer than itself its slowest code.
std::string core_type() {
  if (const char* chosen = std::getenv("OPENBLAS_CORETYPE")) return chosen;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) return "SkylakeX";
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return "Haswell";
#endif
  return {};
}

template <class Pointer>
Pointer* loaded(Pointer* result) {
  if (result != nullptr) return result;
  throw Error("cannot load OpenBLAS ({}); install libopenblas0, or raise `ulimit -v`", dlerror());
}

// OpenBLAS reads its settings from the environment when it is loaded, and by default then starts a
// spinning thread with a 128 MB buffer for each core. Its settings hold for the whole process,
// which may have its own use for it. So we load a private copy, in a linker namespace whose C
// library has an environment of our making.
void* load_openblas() {
  static std::string settings[] = {"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1",
                                   "OPENBLAS_CORETYPE=" + core_type()};
  static char* environment[] = {settings[0].data(), settings[1].data(),
                                settings[2].ends_with('=') ? nullptr : settings[2].data(), nullptr};
  static void* const libc = loaded(dlmopen(LM_ID_NEWLM, LIBC_SO, RTLD_LAZY));
  *static_cast<char***>(loaded(dlsym(libc, "environ"))) = environment;
  Lmid_t linker_namespace = 0;
  dlinfo(libc, RTLD_DI_LMID, &linker_namespace);
  return loaded(dlmopen(linker_namespace, WORDKILN_OPENBLAS, RTLD_LAZY));
}

void* openblas() {
  static void* const library = load_openblas();
  return library;
}

template <class Function>
Function* openblas_function(const char* name) {
  return reinterpret_cast<Function*>(loaded(dlsym(openblas(), name)));
}

template <class T>
auto gemm() {
  if constexpr (std::is_same_v<T, float>) {
    static const auto function = openblas_function<decltype(cblas_sgemm)>("cblas_sgemm");
    return function;
  } else {
    static const auto function = openblas_function<decltype(cblas_dgemm)>("cblas_dgemm");
    return function;
  }
}

// OpenBLAS maps a buffer for each product in progress and keeps it for later ones. If the mapping
// fails, as under `ulimit -v`, it tries again for ever. This lock admits only as many products at
// once as there is room for.
class BufferGate {
 public:
  void lock() {
    std::unique_lock guard(mutex_);
    if (busy_ == buffers_ && buffers_ < kMostBuffers && has_room_for(busy_ + 1)) ++buffers_;
    if (buffers_ == 0) throw std::bad_alloc();
    released_.wait(guard, [&] { return busy_ < buffers_; });
    ++busy_;
  }

  void unlock() {
    const std::lock_guard guard(mutex_);
    --busy_;
    released_.notify_one();
  }

 private:
  static constexpr size_t kMostBuffers = 128;
  static constexpr size_t kBufferBytes = size_t{136} << 20;

  // Products already admitted may not have mapped theirs yet, so they count again.
  static bool has_room_for(size_t buffers) {
    const size_t bytes = buffers * kBufferBytes;
    void* room = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return room != MAP_FAILED && munmap(room, bytes) == 0;
  }

  std::mutex mutex_;
  std::condition_variable released_;
  size_t buffers_ = 0;
  size_t busy_ = 0;
};

BufferGate buffer_gate;

blasint blas_size(size_t size) {
  if (size > static_cast<size_t>(std::numeric_limits<blasint>::max())) {
    throw Error("multiply: a side of {} is too long for OpenBLAS", size);
  }
  return static_cast<blasint>(size);
}

template <class T>
blasint blas_stride(MatrixView<T> matrix) {
  if (matrix.stride < matrix.cols) {
    throw Error("multiply: rows of {} cannot be {} apart", matrix.cols, matrix.stride);
  }
  return blas_size(std::max<size_t>(matrix.stride, 1));
}

}  // namespace

template <class T>
void multiply(std::type_identity_t<MatrixView<const T>> a,
              std::type_identity_t<MatrixView<const T>> b, MatrixView<T> out,
              std::type_identity_t<Product<T>> how) {
  const size_t a_rows = how.transpose_a ? a.cols : a.rows;
  const size_t a_cols = how.transpose_a ? a.rows : a.cols;
  const size_t b_rows = how.transpose_b ? b.cols : b.rows;
  const size_t b_cols = how.transpose_b ? b.rows : b.cols;
  if (a_cols != b_rows || a_rows != out.rows || b_cols != out.cols) {
    throw Error("multiply: {}x{} times {}x{} does not give {}x{}", a_rows, a_cols, b_rows, b_cols,
                out.rows, out.cols);
  }
  if (out.rows == 0 || out.cols == 0) return;
  const auto product = gemm<T>();
  const std::lock_guard admitted(buffer_gate);
  product(CblasRowMajor, how.transpose_a ? CblasTrans : CblasNoTrans,
          how.transpose_b ? CblasTrans : CblasNoTrans, blas_size(out.rows), blas_size(out.cols),
          blas_size(a_cols), how.scale, a.data, blas_stride(a), b.data, blas_stride(b), how.keep,
          out.data, blas_stride(out));
}

template void multiply<float>(MatrixView<const float>, MatrixView<const float>, MatrixView<float>,
                              Product<float>);
template void multiply<double>(MatrixView<const double>, MatrixView<const double>,
                               MatrixView<double>, Product<double>);

}  // namespace wordkiln
