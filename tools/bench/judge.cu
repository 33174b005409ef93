#include "judge.cuh"

#include <algorithm>
#include <cmath>

namespace {

struct timed_graph {
  cudaStream_t stream = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  int runs;

  timed_graph(const gpu_work &run, int count) : runs(count) {
    cudaGraph_t graph = nullptr;
    must(cudaStreamCreate(&stream));
    must(cudaEventCreate(&start));
    must(cudaEventCreate(&stop));
    must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < runs; i++)
      run(stream);
    must(cudaStreamEndCapture(stream, &graph));
    must(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    cudaGraphDestroy(graph);
  }
  timed_graph(const timed_graph &) = delete;
  ~timed_graph() {
    cudaGraphExecDestroy(replay);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    cudaStreamDestroy(stream);
  }

  double microseconds() const {
    float milliseconds = 0;
    must(cudaEventRecord(start, stream));
    must(cudaGraphLaunch(replay, stream));
    must(cudaEventRecord(stop, stream));
    must(cudaEventSynchronize(stop));
    must(cudaEventElapsedTime(&milliseconds, start, stop));
    return 1000.0 * milliseconds / runs;
  }
};

struct differences {
  double squared_error;
  double squared_change;
  unsigned varied;
};

template <class T>
__global__ void restore(size_t count, const T *before, const double *expected, bool is_step,
                        T *out) {
  size_t i = global_thread();
  if (i < count)
    out[i] = is_step && expected[i] == before[i] ? 0 : before[i];
}

template <class T>
__global__ void compare(size_t count, const T *before, const double *expected, bool is_step,
                        const T *out, const T *previous, differences *total) {
  differences mine{};
  for (size_t i = global_thread(); i < count; i += static_cast<size_t>(gridDim.x) * threads) {
    double change = expected[i] - before[i];
    double error = out[i] - (is_step ? change : expected[i]);
    mine.squared_error += error * error;
    mine.squared_change += change * change;
    mine.varied |= out[i] != previous[i];
  }
  atomicAdd(&total->squared_error, mine.squared_error);
  atomicAdd(&total->squared_change, mine.squared_change);
  atomicOr(&total->varied, mine.varied);
}

__global__ void copy(const int4 *from, int4 *to) { to[global_thread()] = from[global_thread()]; }

bool must_repeat(const std::string &variant) {
  for (const char *ours : {"colorsched", "quick", "bounded", "unchecked", "tile-colors",
                           "order-free", "matrix", "plan"})
    if (variant.rfind(ours, 0) == 0)
      return true;
  return false;
}

} // namespace

double microseconds_of(const gpu_work &run) {
  must(cudaDeviceSynchronize());
  // Enough runs to fill about 2 ms, so that launching the graph does not count.
  double roughly = timed_graph(run, 1).microseconds();
  timed_graph graph(run, std::clamp(static_cast<int>(2000 / roughly), 3, 200));
  double times[8];
  for (double &time : times)
    time = graph.microseconds();
  std::sort(times + 1, times + 8); // the first replay warms up
  return times[4];
}

double wall_microseconds(int count, const std::function<void()> &work,
                         const std::function<void()> &undo) {
  vector<double> times(count + 1);
  for (double &time : times) {
    undo();
    must(cudaDeviceSynchronize());
    stopwatch watch;
    work();
    must(cudaDeviceSynchronize());
    time = 1e6 * watch.seconds();
  }
  std::sort(times.begin() + 1, times.end()); // the first warms up
  return times[1 + count / 2];
}

double measure_copy_rate() {
  device_array<int4> from(1 << 26);
  device_array<int4> to(from.size());
  must(cudaMemset(from.get(), 0x5a, from.bytes()));
  return 2e6 * static_cast<double>(from.bytes()) / microseconds_of([&](cudaStream_t stream) {
           copy<<<blocks_for(from.size()), threads, 0, stream>>>(from.get(), to.get());
         });
}

template <class T>
judge<T>::judge(report &results, const vector<T> &before, const vector<double> &expected)
    : results_(results), before_(before), expected_(expected), out_(before.size()),
      previous_(before.size()) {}

template <class T>
bool judge<T>::check(const std::string &variant, const gpu_work &run, double tolerance,
                     bool is_step) {
  for (int time = 0; time < 2; time++) {
    must(cudaMemcpy(previous_.get(), out(), out_.bytes(), cudaMemcpyDeviceToDevice));
    restore<<<blocks_for(out_.size()), threads>>>(out_.size(), before_.get(), expected_.get(),
                                                  is_step, out());
    run(nullptr);
    must(cudaGetLastError());
  }
  device_array<differences> total(1);
  compare<<<256, threads>>>(out_.size(), before_.get(), expected_.get(), is_step, out(),
                            previous_.get(), total.get());
  differences found;
  must(cudaMemcpy(&found, total.get(), sizeof found, cudaMemcpyDeviceToHost));
  double error = std::sqrt(found.squared_error / found.squared_change);
  if (!(error <= tolerance))
    give_up(COLORSCHED_ERROR_MISMATCH,
            variant + " is off the serial loop by " + std::to_string(error));
  if (found.varied && must_repeat(variant))
    give_up(COLORSCHED_ERROR_MISMATCH, variant + " gave other bits on a second run");
  return !found.varied;
}

template <class T>
void judge<T>::check_and_time(const variant_name &variant, const gpu_work &run, double tolerance,
                              bool is_step) {
  if (!variant.needed())
    return;
  bool repeats = check(variant.name, run, tolerance, is_step);
  results_.add(variant, microseconds_of(run), repeats);
}

template <class T>
void judge<T>::measure(const variant_name &variant, const gpu_work &run, double tolerance) {
  check_and_time(variant, run, tolerance);
  if (variant.name != "colorsched" && variant.name != "quick" && variant.name != "order-free")
    return;
  must(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  check_and_time(variant.name + "-prefer-l1", run, tolerance);
  must(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
}

template <class T> void judge<T>::measure_step(const variant_name &variant, const gpu_work &run) {
  check_and_time(variant, run, usual_tolerance, true);
}

template <class T> void judge<T>::measure_baselines(const std::string &name, const gpu_work &run) {
  measure(for_baseline(name), run);
  measure_step({name + "-step", {"baseline-step"}}, [&](cudaStream_t stream) {
    must(cudaMemsetAsync(out(), 0, out_.bytes(), stream));
    run(stream);
  });
}

template <class T> void judge<T>::round_sums(const colorsched_bound &bound, cudaStream_t stream) {
  MUST(colorsched_bound_round_sums(&bound, static_cast<int64_t>(out_.size()),
                                   reinterpret_cast<double *>(out()), stream, &error));
}

template <class T> void judge<T>::find_largest(int64_t count, const bounded_work &checked) {
  if (largest_ > 0)
    return;
  colorsched_bound bound;
  MUST(colorsched_bound_create(COLORSCHED_CUDA, 0, count, &bound, &error));
  must(cudaMemcpy(out(), before_.get(), out_.bytes(), cudaMemcpyDeviceToDevice));
  round_sums(bound, nullptr);
  checked(bound, nullptr);
  colorsched_bound_status(&bound, &largest_, nullptr, nullptr);
  largest_ *= 2;
  colorsched_bound_destroy(&bound);
}

template <class T>
void judge<T>::measure_bounded(const variant_name &variant, int64_t count,
                               const bounded_work &run) {
  constexpr double most_timed_runs = 4096;
  if (!variant.needed())
    return;
  find_largest(count, run);
  colorsched_bound bound;
  MUST(colorsched_bound_create(COLORSCHED_CUDA, largest_, count, &bound, &error));
  auto from_whole_ticks = [&](cudaStream_t stream) {
    round_sums(bound, stream);
    run(bound, stream);
  };
  bool repeats = check(variant.name, from_whole_ticks, 1e-9);
  // The timed runs all add to the same sums.
  MUST(colorsched_bound_change(&bound, largest_ * most_timed_runs, count, &error));
  from_whole_ticks(nullptr);
  results_.add(variant, microseconds_of([&](cudaStream_t stream) { run(bound, stream); }), repeats);
  MUST(colorsched_bound_status(&bound, nullptr, nullptr, &error));
  colorsched_bound_destroy(&bound);
}

template class judge<float>;
template class judge<double>;
