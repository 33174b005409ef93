/* Steps, sorts and sums on OpenMP's threads. */
#include "quick/queue.h"
#include "support/float_mode.h"
#include "support/numbers.h"
#include "support/threads.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, ITEMS_PER_THREAD = 4096 };

static int threads_for(const queue *to, int64_t n_items) {
  return usable_threads((int)min64(to->threads, 1 + n_items / ITEMS_PER_THREAD));
}

/* Each thread has a part of the spare memory, and a sort's second buffer comes after those. */
typedef union thread_part {
  tile_room room;
  uint32_t counts[DIGITS];
} thread_part;

static size_t spare_bytes(queue *to, int64_t most_sorted, int64_t most_summed) {
  (void)most_summed;
  return to->threads * sizeof(thread_part) + 2 * sizeof(uint32_t) * most_sorted;
}

#define ALONE(step) step(task);
#define TOGETHER(step) step(task);
#define IN_ROOMS(step)                                                                             \
  _Pragma("omp for schedule(dynamic, 4)") for (int64_t i = 0; i < count; i++)                      \
      step(task, (uint32_t)i, &parts[omp_get_thread_num()].room);
#define IN_TEAMS(step)                                                                             \
  _Pragma("omp for schedule(dynamic, 4)") for (int64_t i = 0; i < count; i++)                      \
      step(task, (uint32_t)i);
#define DEFINE_STEP(step, Task, HOW)                                                               \
  static void run_##step(const void *task, int64_t count, thread_part *parts) {                    \
    (void)count;                                                                                   \
    (void)parts;                                                                                   \
    HOW(step)                                                                                      \
  }
QUICK_STEPS(DEFINE_STEP)

enum { ALONE_ITEMS = 1, TOGETHER_ITEMS = 1, IN_ROOMS_ITEMS = 1024, IN_TEAMS_ITEMS = 128 };

#define STEP_RECORD(step, Task, HOW) {run_##step, HOW##_ITEMS},
static const struct {
  void (*run)(const void *task, int64_t count, thread_part *parts);
  int items_each;
} steps[] = {QUICK_STEPS(STEP_RECORD)};

static void run(queue *to, quick_step step, const void *task, int64_t count) {
#pragma omp parallel num_threads(threads_for(to, steps[step].items_each *count))
  {
    fenv_t callers = enter_default_float_mode();
    steps[step].run(task, count, to->spare);
    fesetenv(&callers);
  }
}

static void clear(queue *to, void *memory, size_t bytes) {
  (void)to;
  memset(memory, 0, bytes);
}

static void sort_by_digit(thread_part *parts, keyed_items from, keyed_items to, uint32_t count,
                          int shift, uint32_t mask) {
  uint32_t *next = parts[omp_get_thread_num()].counts;
  memset(next, 0, sizeof *next * (mask + 1));
  CREW_EACH(i, count)
    next[from.keys[i] >> shift & mask]++;
  crew_sync();
  for (uint32_t digit = 0, before = 0; leads_crew() && digit <= mask; digit++)
    for (int thread = 0; thread < omp_get_num_threads(); thread++) {
      before += parts[thread].counts[digit];
      parts[thread].counts[digit] = before - parts[thread].counts[digit];
    }
  crew_sync();
  CREW_EACH(i, count) {
    uint32_t place = next[from.keys[i] >> shift & mask]++;
    to.keys[place] = from.keys[i];
    to.items[place] = from.items[i];
  }
  crew_sync();
}

static void sort(queue *to, keyed_items from, keyed_items sorted, int64_t count, int bits) {
  thread_part *parts = to->spare;
  uint32_t *buffer = (uint32_t *)(parts + to->threads);
  keyed_items ends[2] = {sorted, {buffer, buffer + count}};
  int passes = (int)divide_up(bits, DIGIT_BITS);
  int each = (int)divide_up(bits, passes);
#pragma omp parallel num_threads(threads_for(to, count))
  for (int pass = 0; pass < passes; pass++)
    sort_by_digit(parts, pass ? ends[(passes - pass) % 2] : from, ends[(passes - pass - 1) % 2],
                  (uint32_t)count, pass * each, (1U << each) - 1);
}

static void sum_up(queue *to, const uint32_t *terms, uint32_t *sums, int64_t count) {
  thread_part *parts = to->spare;
#pragma omp parallel num_threads(threads_for(to, count / 8))
  {
    uint32_t sum = 0;
    CREW_EACH(i, count)
      sum += terms[i];
    parts[omp_get_thread_num()].counts[0] = sum;
    crew_sync();
    sum = 0;
    for (int thread = 0; thread < omp_get_thread_num(); thread++)
      sum += parts[thread].counts[0];
    CREW_EACH(i, count) {
      uint32_t term = terms[i];
      sums[i] = sum;
      sum += term;
    }
  }
}

const step_runner cpu_steps = {run, clear, sort, sum_up, spare_bytes};
