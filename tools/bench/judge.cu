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
__global__ void compare(size_t count, const T *before, const double *expected, const T *out,
                        const T *previous, differences *total) {
  differences mine{};
  for (size_t i = global_thread(); i < count; i += static_cast<size_t>(gridDim.x) * threads) {
    mine.squared_error += (out[i] - expected[i]) * (out[i] - expected[i]);
    mine.squared_change += (before[i] - expected[i]) * (before[i] - expected[i]);
    mine.varied |= out[i] != previous[i];
  }
  atomicAdd(&total->squared_error, mine.squared_error);
  atomicAdd(&total->squared_change, mine.squared_change);
  atomicOr(&total->varied, mine.varied);
}

__global__ void copy(const int4 *from, int4 *to) { to[global_thread()] = from[global_thread()]; }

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
bool judge<T>::check(const std::string &variant, const gpu_work &run, double tolerance) {
  for (int time = 0; time < 2; time++) {
    must(cudaMemcpy(previous_.get(), out(), out_.bytes(), cudaMemcpyDeviceToDevice));
    must(cudaMemcpy(out(), before_.get(), out_.bytes(), cudaMemcpyDeviceToDevice));
    run(nullptr);
    must(cudaGetLastError());
  }
  device_array<differences> total(1);
  compare<<<256, threads>>>(out_.size(), before_.get(), expected_.get(), out(), previous_.get(),
                            total.get());
  differences found;
  must(cudaMemcpy(&found, total.get(), sizeof found, cudaMemcpyDeviceToHost));
  double error = std::sqrt(found.squared_error / found.squared_change);
  if (!(error <= tolerance))
    give_up(COLORSCHED_ERROR_MISMATCH,
            variant + " is off the serial loop by " + std::to_string(error));
  if (found.varied && (variant.rfind("colorsched", 0) == 0 || variant.rfind("quick", 0) == 0 ||
                       variant.rfind("bounded", 0) == 0 || variant.rfind("unchecked", 0) == 0 ||
                       variant == "tile-colors" || variant == "order-free"))
    give_up(COLORSCHED_ERROR_MISMATCH, variant + " gave other bits on a second run");
  return !found.varied;
}

template <class T>
void judge<T>::measure(const std::string &variant, const gpu_work &run, double tolerance) {
  bool repeats = check(variant, run, tolerance);
  results_.add(variant, microseconds_of(run), repeats);
  if (variant != "colorsched" && variant != "quick" && variant != "order-free")
    return;
  must(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  repeats = check(variant, run, tolerance);
  results_.add(variant + "-prefer-l1", microseconds_of(run), repeats);
  must(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
}

template <class T>
void judge<T>::measure_bounded(const std::string &variant, int64_t count, const bounded_work &run) {
  constexpr double most_timed_runs = 4096;
  colorsched_bound bound;
  auto from_whole_ticks = [&](cudaStream_t stream) {
    MUST(colorsched_bound_round_sums(&bound, static_cast<int64_t>(out_.size()),
                                     reinterpret_cast<double *>(out()), stream, &error));
    run(bound, stream);
  };
  MUST(colorsched_bound_create(COLORSCHED_CUDA, largest_, count, &bound, &error));
  if (largest_ == 0) {
    must(cudaMemcpy(out(), before_.get(), out_.bytes(), cudaMemcpyDeviceToDevice));
    from_whole_ticks(nullptr);
    colorsched_bound_status(&bound, &largest_, nullptr, nullptr);
    largest_ *= 2;
    MUST(colorsched_bound_change(&bound, largest_, count, &error));
  }
  bool repeats = check(variant, from_whole_ticks, 1e-9);
  // The timed runs all add to the same sums.
  MUST(colorsched_bound_change(&bound, largest_ * most_timed_runs, count, &error));
  from_whole_ticks(nullptr);
  results_.add(variant, microseconds_of([&](cudaStream_t stream) { run(bound, stream); }), repeats);
  MUST(colorsched_bound_status(&bound, nullptr, nullptr, &error));
  colorsched_bound_destroy(&bound);
}

template class judge<float>;
template class judge<double>;
