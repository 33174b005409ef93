// Checks a GPU variant against a serial result, then times it.
#ifndef BENCH_JUDGE_CUH
#define BENCH_JUDGE_CUH

#include "bench.h"
#include "colorsched.cuh"

#include <functional>
#include <utility>

constexpr int threads = 256;

inline unsigned blocks_for(size_t items) {
  return static_cast<unsigned>((items + threads - 1) / threads);
}

__device__ inline size_t global_thread() {
  return static_cast<size_t>(blockIdx.x) * threads + threadIdx.x;
}

inline void must(cudaError_t result) {
  if (result != cudaSuccess)
    give_up(COLORSCHED_ERROR_DEVICE, cudaGetErrorString(result));
}

template <class T> class device_array {
public:
  explicit device_array(size_t count) : count_(count) {
    must(cudaMalloc(&data_, bytes()));
    must(cudaMemset(data_, 0, bytes()));
  }
  explicit device_array(const vector<T> &from) : device_array(from.size()) {
    must(cudaMemcpy(data_, from.data(), bytes(), cudaMemcpyHostToDevice));
  }
  device_array(device_array &&other) noexcept
      : data_(std::exchange(other.data_, nullptr)), count_(other.count_) {}
  ~device_array() { cudaFree(data_); }

  T *get() const { return data_; }
  size_t size() const { return count_; }
  size_t bytes() const { return count_ * sizeof(T); }

private:
  T *data_ = nullptr;
  size_t count_;
};

// N values that load with as few instructions as their size allows.
template <class T, int N>
struct alignas(N * sizeof(T) % 16 == 0  ? 16
               : N * sizeof(T) % 8 == 0 ? 8
                                        : 4) pack {
  T at[N];
};

template <class T>
colorsched_runner_options on_gpu(int width, uint64_t uses,
                                 colorsched_engine engine = COLORSCHED_ENGINE_AUTO) {
  colorsched_runner_options options = colorsched_runner_defaults();
  options.device = COLORSCHED_CUDA;
  options.type = sizeof(T) == sizeof(double) ? COLORSCHED_F64 : COLORSCHED_F32;
  options.width = width;
  options.uses = uses;
  options.engine = engine;
  return options;
}

using gpu_work = std::function<void(cudaStream_t)>;

using bounded_work = std::function<void(const colorsched_bound &, cudaStream_t)>;

// The one line in which a kernel on atomics and its bounded twin differ.
struct atomic_add {
  template <class T> __device__ void operator()(T *sum, T value) const { atomicAdd(sum, value); }
};

struct bounded_add {
  colorsched_bound bound;
  __device__ void operator()(double *sum, double value) const {
    colorsched_bounded_add(&bound, sum, value);
  }
};

struct unchecked_add {
  colorsched_bound bound;
  __device__ void operator()(double *sum, double value) const {
    colorsched_bounded_add_unchecked(&bound, sum, value);
  }
};

// The median over replays of a CUDA graph that holds several runs.
double microseconds_of(const gpu_work &run);

// The median by the host's clock, until the device is done. `undo` is not timed.
double wall_microseconds(
    int count, const std::function<void()> &work, const std::function<void()> &undo = [] {});

// A variant that is not needed never runs. Any other first runs outside a graph, so that is where
// its lazy set-up happens.
template <class T> class judge {
public:
  static constexpr double usual_tolerance = sizeof(T) == sizeof(double) ? 1e-10 : 1e-3;

  // Every variant starts from `before`, and must arrive at `expected`.
  judge(report &results, const vector<T> &before, const vector<double> &expected);

  T *out() const { return out_.get(); }

  // The tolerance bounds the error's norm, relative to the norm of the expected change. The
  // variants "colorsched", "quick" and "order-free" are also timed under cudaFuncCachePreferL1.
  void measure(const variant_name &variant, const gpu_work &run,
               double tolerance = usual_tolerance);

  // A step must leave the change alone in the output, whatever the scalars that it writes held.
  // The others start from 0.
  void measure_step(const variant_name &variant, const gpu_work &run);

  // NAME for "baseline", and NAME-step, which clears the output first, for "baseline-step".
  void measure_baselines(const std::string &name, const gpu_work &run);

  // For f64, with at most `count` values to a scalar. The sums start from whole ticks, as they
  // would from zeros.
  void measure_bounded(const variant_name &variant, int64_t count, const bounded_work &run);

  // `run(add, stream)` as "bounded-NAME" with a checked add, for the given summaries, and as
  // "unchecked-NAME", for "unchecked".
  template <class Run>
  void measure_adds(const std::string &name, int64_t count, const Run &run,
                    const vector<std::string> &summaries = {"bounded"}) {
    auto checked = [&](auto bound, cudaStream_t stream) { run(bounded_add{bound}, stream); };
    measure_bounded({"bounded-" + name, summaries}, count, checked);
    variant_name unchecked("unchecked-" + name, {"unchecked"});
    if (unchecked.needed())
      find_largest(count, checked);
    measure_bounded(unchecked, count,
                    [&](auto bound, cudaStream_t stream) { run(unchecked_add{bound}, stream); });
  }

private:
  // Returns whether two runs gave the same bits.
  bool check(const std::string &variant, const gpu_work &run, double tolerance,
             bool is_step = false);
  void check_and_time(const variant_name &variant, const gpu_work &run, double tolerance,
                      bool is_step = false);
  void round_sums(const colorsched_bound &bound, cudaStream_t stream);

  // Once, by a run that reports the values past its bound.
  void find_largest(int64_t count, const bounded_work &checked);

  report &results_;
  device_array<T> before_;
  device_array<double> expected_;
  device_array<T> out_;
  device_array<T> previous_;
  double largest_ = 0;
};

// The variants of rival.cuh.
inline bool rival_wanted() { return wanted("tiles-atomic-rows") || wanted("tiles-atomic-seams"); }

template <class T> vector<T> noisy(size_t count, uint64_t seed) {
  vector<T> values(count);
  for (size_t i = 0; i < count; i++)
    values[i] = static_cast<T>(noise(i + (seed << 40)) - 0.5);
  return values;
}

#endif
