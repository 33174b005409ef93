// The device of a C++ example: the GPU if nvcc compiles it, and else the CPU.
#ifndef EXAMPLES_DEVICE_HPP
#define EXAMPLES_DEVICE_HPP

#include "example.h"

#include <colorsched.hpp>

#ifdef __CUDACC__
#include "gpu.cuh"
constexpr colorsched_device device = COLORSCHED_CUDA;
#else
constexpr colorsched_device device = COLORSCHED_CPU;

template <class Body> void parallel_for(int n, const Body &body) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    body(i);
}
#endif

inline void skip_without_device() {
  constexpr int exit_skipped = 77;
  colorsched_error error;
  if (colorsched_device_query(device, nullptr, 0, &error)) {
    printf("skipped: %s\n", error.message);
    exit(exit_skipped);
  }
}

template <class T> T *host_zeros(int64_t count) {
  return static_cast<T *>(zeros(count, sizeof(T)));
}

template <class T> T *to_device(const T *host, int64_t count) {
  void *copy = nullptr;
  CHECK(colorsched_device_allocate(device, count * sizeof(T), &copy, &error));
  release_at_finish([](void *held) { colorsched_device_free(device, held); }, copy);
  CHECK(colorsched_device_copy(device, copy, host, count * sizeof(T), nullptr, &error));
  return static_cast<T *>(copy);
}

template <class T> T *device_zeros(int64_t count) { return to_device(host_zeros<T>(count), count); }

// Waits for the device first.
template <class T> T *to_host(const T *array, int64_t count) {
  T *copy = host_zeros<T>(count);
  CHECK(colorsched_device_copy(device, copy, array, count * sizeof(T), nullptr, &error));
  return copy;
}

#endif
