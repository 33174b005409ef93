/* Work that goes to a device in order: steps, sorts and sums. After a failure the rest is dropped,
 * so a caller checks the status once. */
#ifndef COLORSCHED_QUICK_QUEUE_H
#define COLORSCHED_QUICK_QUEUE_H

#include "backend/backend.h"
#include "quick/steps/list.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct queue {
  const backend *device;
  void *stream;
  int threads; /* on the CPU */
  void *spare; /* for sorts and sums */
  size_t spare_bytes;
  colorsched_status status;
  colorsched_error *error;
} queue;

typedef struct keyed_items {
  uint32_t *keys;
  uint32_t *items;
} keyed_items;

struct step_runner {
  /* `count` is the number of teams, or about how many threads a crew could keep busy. */
  void (*run)(queue *to, quick_step step, const void *task, int64_t count);
  void (*clear)(queue *to, void *memory, size_t bytes);
  /* Stable, by the lowest `bits` of the keys. It leaves `from` as it is. */
  void (*sort)(queue *to, keyed_items from, keyed_items sorted, int64_t count, int bits);
  /* sums[i] is the sum of the terms before i. The two may be one array. */
  void (*sum_up)(queue *to, const uint32_t *terms, uint32_t *sums, int64_t count);
  size_t (*spare_bytes)(queue *to, int64_t most_sorted, int64_t most_summed);
};

#define DEFINE_ENQUEUE(step, Task, how)                                                            \
  static inline void enqueue_##step(queue *to, const Task *task, int64_t count) {                  \
    if (!to->status && count)                                                                      \
      to->device->steps->run(to, STEP_##step, task, count);                                        \
  }
QUICK_STEPS(DEFINE_ENQUEUE)

static inline void enqueue_clear(queue *to, void *memory, size_t bytes) {
  if (!to->status && bytes)
    to->device->steps->clear(to, memory, bytes);
}

static inline void enqueue_sort(queue *to, keyed_items from, keyed_items sorted, int64_t count,
                                int bits) {
  if (!to->status && count)
    to->device->steps->sort(to, from, sorted, count, bits ? bits : 1);
}

static inline void enqueue_sum(queue *to, const uint32_t *terms, uint32_t *sums, int64_t count) {
  if (!to->status && count)
    to->device->steps->sum_up(to, terms, sums, count);
}

/* Waits for the queue, and for the copy. */
static inline void queue_copy(queue *in, void *to, const void *from, size_t bytes) {
  if (!in->status && bytes)
    in->status = in->device->copy(to, from, bytes, in->stream, in->error);
}

static inline uint32_t queue_read(queue *in, const void *word) {
  uint32_t value = 0;
  queue_copy(in, &value, word, sizeof value);
  return value;
}

#ifdef __cplusplus
}
#endif

#endif
