// colorsched_fetch_rows on a GPU. A thread copies words, so a warp is full whatever a row's size.
#include "bad_index.cuh"
#include "colorsched/detail/launch.cuh"
#include "order_free/jobs.h"
#include "support/error.h"

#include <algorithm>
#include <atomic>

namespace colorsched::detail {
namespace {

constexpr int in_flight = 4;
constexpr int chunk_words = in_flight * block_threads;
constexpr int64_t most_blocks = 1 << 20;

// The result is not read here, so it leaves the caches to the rows.
template <class Word> __device__ void write_once(Word *address, Word word) {
#ifdef __CUDA_ARCH__
  __stcs(address, word);
#else
  *address = word;
#endif
}

// `bad` keeps the key of the thread's first bad entry.
__device__ int32_t checked_row(const fetch_job &job, uint32_t entry, uint32_t &bad) {
  int32_t row = row_of_index(&job.sets, index_of_entry(&job.sets, entry));
  if (row == BAD_ROW)
    bad = max(bad, key_of_entry(entry));
  return row;
}

// Call it outside loops, where the assertion's call takes no more registers.
__device__ void report(const fetch_job &job, uint32_t bad) {
  if (!bad)
    return;
  if (job.indices_are_good)
    *job.indices_are_good = 0;
  if (job.bad_entry)
    atomicMax(job.bad_entry, bad);
  if (job.sets.on_bad_index == COLORSCHED_ON_BAD_ASSERT)
    assert_on_entry(job.sets, entry_of_key(bad));
}

// NULL if the entry has no row. `entry` may run on into later batches.
__device__ const void *source_of(const fetch_job &job, uint64_t batch, uint32_t entry,
                                 uint32_t &bad) {
  if (entry >= job.n_entries) {
    batch += entry / job.n_entries;
    entry %= job.n_entries;
  }
  int32_t row = checked_row(job, entry, bad);
  return row < 0 ? nullptr : row_to_fetch(&job, static_cast<int64_t>(batch), row);
}

// A block takes a chunk of words. It finds each of their rows once, which costs more than a word.
template <class Word>
__global__ void __launch_bounds__(block_threads)
    fetch_words(const __grid_constant__ fetch_job job, uint64_t first_chunk) {
  __shared__ const void *sources[chunk_words];
  auto row_words = static_cast<uint32_t>(job.row_bytes / sizeof(Word));
  uint64_t start = (first_chunk + blockIdx.x) * chunk_words;
  uint64_t first_value = start / row_words;
  uint64_t first_batch = first_value / job.n_entries;
  // From there on, 32 bits count everything.
  auto first_word = static_cast<uint32_t>(start - first_value * row_words);
  auto first_entry = static_cast<uint32_t>(first_value - first_batch * job.n_entries);
  auto n_words =
      static_cast<uint32_t>(min(job.n_bytes / sizeof(Word) - start, uint64_t{chunk_words}));
  uint32_t bad = 0;
  for (uint32_t value = threadIdx.x; value <= (first_word + n_words - 1) / row_words;
       value += block_threads)
    sources[value] = source_of(job, first_batch, first_entry + value, bad);
  report(job, bad);
  __syncthreads();
  Word fetched[in_flight] = {};
#pragma unroll
  for (int j = 0; j < in_flight; j++) {
    uint32_t word = first_word + min(threadIdx.x + j * block_threads, n_words - 1);
    if (const void *source = sources[word / row_words])
      fetched[j] = static_cast<const Word *>(source)[word % row_words];
  }
#pragma unroll
  for (int j = 0; j < in_flight; j++)
    if (uint32_t i = threadIdx.x + j * block_threads; i < n_words)
      write_once(reinterpret_cast<Word *>(job.values) + start + i, fetched[j]);
}

// For rows of no bytes, or no batches.
__global__ void check_indices(const __grid_constant__ fetch_job job) {
  uint32_t bad = 0;
  if (uint32_t entry = blockIdx.x * block_threads + threadIdx.x; entry < job.n_entries)
    checked_row(job, entry, bad);
  report(job, bad);
}

void (*const fetchers[])(fetch_job, uint64_t) = {fetch_words<uint8_t>, fetch_words<uint16_t>,
                                                 fetch_words<uint32_t>, fetch_words<uint2>,
                                                 fetch_words<uint4>};

colorsched_status launch_fetch(const fetch_job *job, cudaStream_t queue, colorsched_error *error) {
  if (job->indices_are_good)
    TRY(check_cuda(cudaMemsetAsync(job->indices_are_good, 1, sizeof(int32_t), queue),
                   "to set `indices_are_good`", error));
  int log_word_bytes = __builtin_ctzll(reinterpret_cast<uintptr_t>(job->rows) |
                                       reinterpret_cast<uintptr_t>(job->values) | job->row_bytes |
                                       job->row_stride | job->batch_stride | sizeof(uint4));
  const colorsched_detail_call no_runner{};
  launcher launch(no_runner, queue, error);
  if (!job->n_bytes)
    launch(check_indices, {blocks_for(job->n_entries, block_threads)}, *job);
  int64_t n_chunks = ((job->n_bytes >> log_word_bytes) + chunk_words - 1) / chunk_words;
  for (int64_t first = 0; first < n_chunks; first += most_blocks) {
    launch(fetchers[log_word_bytes],
           {static_cast<unsigned>(std::min(n_chunks - first, most_blocks))}, *job, first);
    launch.start_next_afresh();
  }
  return launch.status();
}

// The call has no workspace. So one that waits borrows a word of these, for as long as it does.
constexpr unsigned n_report_words = COLORSCHED_MAX_THREADS;
__device__ uint32_t bad_entries[n_report_words];
std::atomic<bool> is_borrowed[n_report_words];

colorsched_status fetch_and_wait(fetch_job job, unsigned word, cudaStream_t queue,
                                 colorsched_error *error) {
  void *words = nullptr;
  TRY(check_cuda(cudaGetSymbolAddress(&words, bad_entries), "to find its own memory", error));
  job.bad_entry = static_cast<uint32_t *>(words) + word;
  uint32_t key = 0;
  TRY(check_cuda(cudaMemsetAsync(job.bad_entry, 0, sizeof key, queue), "to clear a report", error));
  TRY(launch_fetch(&job, queue, error));
  TRY(cuda_backend.copy(&key, job.bad_entry, sizeof key, queue, error));
  if (!key)
    return COLORSCHED_OK;
  int64_t index = 0;
  size_t bytes = colorsched_type_size(job.sets.index_type);
  TRY(cuda_backend.copy(&index,
                        static_cast<const char *>(job.sets.indices) +
                            place_of_entry(&job.sets, entry_of_key(key)) * bytes,
                        bytes, queue, error));
  return fail_entry(&job.sets, entry_of_key(key),
                    bytes == sizeof index ? index : static_cast<int32_t>(index), queue, error);
}

} // namespace
} // namespace colorsched::detail

colorsched_status cuda_fetch(const fetch_job *job, void *stream, colorsched_error *error) {
  using namespace colorsched::detail;
  auto queue = static_cast<cudaStream_t>(stream);
  if (job->sets.on_bad_index != COLORSCHED_ON_BAD_FAIL)
    return launch_fetch(job, queue, error);
  unsigned word = 0;
  while (is_borrowed[word].exchange(true))
    word = (word + 1) % n_report_words;
  colorsched_status status = fetch_and_wait(*job, word, queue, error);
  is_borrowed[word] = false;
  return status;
}
