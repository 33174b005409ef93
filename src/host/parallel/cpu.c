/* Kernels, sorts and sums on OpenMP's threads. */
#include "parallel/threads.h"
#include "support/float_mode.h"
#include "support/numbers.h"
#include "support/threads.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, ITEMS_PER_THREAD = 4096, CACHE_LINE = 64 };

static int threads_for(const queue *to, int64_t n_items) {
  return usable_threads((int)min64(to->threads, 1 + n_items / ITEMS_PER_THREAD));
}

static void run(queue *to, const kernel_call *call) {
  int64_t items_each = call->kind == BY_TEAMS ? 128 + (int64_t)call->workspace_bytes / 16 : 1;
  int threads = threads_for(to, items_each * call->count);
  size_t each = (call->workspace_bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
  char *workspaces = each ? queue_take(to, &to->work, threads, each) : NULL;
  if (!queue_runs(to))
    return;
#pragma omp parallel num_threads(threads)
  {
    fenv_t callers = enter_default_float_mode();
    call->on_cpu(call, each ? workspaces + omp_get_thread_num() * each : NULL);
    fesetenv(&callers);
  }
}

static void fill(queue *to, void *memory, int byte, size_t bytes) {
  (void)to;
  memset(memory, byte, bytes);
}

typedef struct thread_part {
  uint32_t counts[DIGITS];
} thread_part;

static void sort_by_digit(thread_part *parts, keyed_items from, keyed_items to, uint32_t count,
                          int shift, uint32_t mask) {
  uint32_t *next = parts[omp_get_thread_num()].counts;
  memset(next, 0, sizeof *next * (mask + 1));
  GLOBAL_EACH(i, count)
    next[from.keys[i] >> shift & mask]++;
  global_sync();
  for (uint32_t digit = 0, before = 0; is_first_thread() && digit <= mask; digit++)
    for (int thread = 0; thread < omp_get_num_threads(); thread++) {
      before += parts[thread].counts[digit];
      parts[thread].counts[digit] = before - parts[thread].counts[digit];
    }
  global_sync();
  GLOBAL_EACH(i, count) {
    uint32_t place = next[from.keys[i] >> shift & mask]++;
    to.keys[place] = from.keys[i];
    to.items[place] = from.items[i];
  }
  global_sync();
}

static void sort(queue *to, keyed_items from, keyed_items sorted, int64_t count, int bits) {
  int threads = threads_for(to, count);
  thread_part *parts = queue_take(to, &to->work, threads, sizeof *parts);
  keyed_items ends[2] = {sorted};
  TAKE(to, ends[1].keys, count);
  TAKE(to, ends[1].items, count);
  if (!queue_runs(to))
    return;
  int passes = (int)divide_up(bits, DIGIT_BITS);
  int each = (int)divide_up(bits, passes);
#pragma omp parallel num_threads(threads)
  for (int pass = 0; pass < passes; pass++)
    sort_by_digit(parts, pass ? ends[(passes - pass) % 2] : from, ends[(passes - pass - 1) % 2],
                  (uint32_t)count, pass * each, (1U << each) - 1);
}

void team_sort(int32_t *items, uint32_t n, int32_t *spare) {
  int bits = n < DIGITS ? 7 : DIGIT_BITS; /* few items do not repay many counts */
  int32_t mask = (1 << bits) - 1;
  int32_t varying = 0;
  for (uint32_t i = 1; i < n; i++)
    varying |= items[i] ^ items[0];
  for (int shift = 0; shift < 31 && varying >> shift; shift += bits) {
    uint32_t next[DIGITS + 1];
    memset(next, 0, (mask + 2) * sizeof *next);
    for (uint32_t i = 0; i < n; i++)
      next[(items[i] >> shift & mask) + 1]++;
    for (int32_t digit = 1; digit < mask + 1; digit++)
      next[digit] += next[digit - 1];
    for (uint32_t i = 0; i < n; i++)
      spare[next[items[i] >> shift & mask]++] = items[i];
    memcpy(items, spare, n * sizeof *items);
  }
}

static void sum_up(queue *to, uint32_t *terms, int64_t count) {
  uint32_t sum = 0;
  for (int64_t i = 0, n = queue_runs(to) ? count : 0; i < n; i++) {
    uint32_t term = i + 1 < n ? terms[i] : 0; /* the last may never have been written */
    terms[i] = sum;
    sum += term;
  }
}

const kernel_runner cpu_kernels = {run, fill, sort, sum_up};
