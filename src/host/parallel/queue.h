/* Work that goes to a device in order: kernels, sorts and sums, in memory from arenas. After a
 * failure the rest is dropped, so a caller checks the status once. */
#ifndef COLORSCHED_PARALLEL_QUEUE_H
#define COLORSCHED_PARALLEL_QUEUE_H

#include "backend/allocator.h"
#include "support/error.h"
#include "support/pool.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct arena_mark {
  struct arena_block *block;
  size_t used;  /* of that block */
  size_t total; /* of all */
} arena_mark;

/* A stack of arrays on a device. */
typedef struct arena {
  allocator memory;
  size_t least_block;
  bool keeps_blocks; /* for reuse, and since queued work may still need them */
  struct arena_block *first;
  arena_mark top;
  size_t most; /* the highest total */
} arena;

/* Gives up all that was taken since `mark`. */
void arena_release(arena *from, arena_mark mark);
void arena_free(arena *all);

typedef struct queue {
  const backend *device;
  void *stream;
  int threads; /* on the CPU */
  colorsched_status status;
  colorsched_error *error;
  arena work;
  arena *tables;    /* for what outlasts the queue */
  pool scratch;     /* on the host */
  bool uses_bounds; /* it sizes arrays for the worst sets, and so need not wait to learn counts */
  bool only_counts; /* nothing runs, and the arenas only note how much they would need */
} queue;

/* `n_entries` is a hint of how much work memory there will be. */
queue queue_open(allocator memory, void *stream, int threads, int64_t n_entries,
                 colorsched_error *error);

/* Waits, frees the work memory, and returns the status. */
colorsched_status queue_close(queue *own);

static inline bool queue_runs(const queue *to) { return !to->status && !to->only_counts; }

/* Never NULL, since that means an absent array. Only the queue may touch the memory. */
void *queue_take(queue *to, arena *from, int64_t count, size_t size);
#define TAKE(to, pointer, count) ((pointer) = queue_take(to, &(to)->work, count, sizeof *(pointer)))
#define KEEP(to, pointer, count)                                                                   \
  ((pointer) = queue_take(to, (to)->tables, count, sizeof *(pointer)))

/* Returns `succeeded`, of an allocation on the host, and fails the queue if not. */
static inline bool queue_check_memory(queue *to, bool succeeded) {
  if (!succeeded && !to->status)
    to->status = FAIL_MEMORY(to->error, "the tables");
  return succeeded;
}

/* These wait for the queue. */

void queue_copy(queue *in, void *to, const void *from, size_t bytes);
void *queue_upload(queue *to, arena *into, const void *from, int64_t count, size_t size);

/* The same for work memory, but the CPU reads the array where it lies. Takes NULL too. */
const void *queue_borrow(queue *to, const void *from, int64_t count, size_t size);

/* Into the scratch; NULL unless the queue runs. */
void *queue_download(queue *in, const void *from, int64_t count, size_t size);

/* Gives `bound` unless the queue runs. */
int64_t queue_read(queue *in, const uint32_t *word, int64_t bound);

/* The same for a count that the bound can stand in for. */
static inline int64_t queue_count(queue *in, const uint32_t *word, int64_t bound) {
  return in->uses_bounds ? bound : queue_read(in, word, bound);
}

/* Turns counts[0..n), each below 2^31, into their starts. Returns their total, or
 * COLORSCHED_MAX_COUNT if it is that or more; 0 unless the queue runs. */
int32_t queue_total(queue *in, uint32_t *counts, int64_t n);

/* These do not wait. */

void enqueue_fill(queue *to, void *memory, int byte, size_t bytes);

static inline void enqueue_clear(queue *to, void *memory, size_t bytes) {
  enqueue_fill(to, memory, 0, bytes);
}

#define TAKE_ZEROS(to, pointer, count)                                                             \
  enqueue_clear(to, TAKE(to, pointer, count), (count) * sizeof *(pointer))

typedef struct keyed_items {
  uint32_t *keys;
  uint32_t *items;
} keyed_items;

/* Stable, by the lowest `bits` of the keys. It leaves `from` as it is. Without items, it sorts the
 * keys' numbers; without room for sorted keys, it drops those. */
void enqueue_sort(queue *to, keyed_items from, keyed_items sorted, int64_t count, int bits);

/* Turns counts[0..n) into their starts, with the total in counts[n]. */
void enqueue_starts(queue *to, uint32_t *counts, int64_t n);

/* Group g is members[start[g]] to before members[start[g + 1]], ascending. */
typedef struct device_groups {
  uint32_t *start;
  int32_t *members;
} device_groups;

/* Groups the items 0 to n - 1 by their keys, and leaves out those whose key is negative. If `out`
 * has no members, the keys must ascend. */
void enqueue_group(queue *to, const int32_t *keys, int64_t n, int64_t n_keys, device_groups out);

/* The array 0, 1, ... n - 1. */
int32_t *queue_numbers(queue *to, arena *into, int64_t n);

/* A copy of work memory among the tables. */
void *queue_keep_copy(queue *to, const void *from, int64_t count, size_t size);

/* For parallel/threads.h and the back ends. */

typedef enum kernel_kind {
  ALONE,    /* its threads never wait for each other */
  TOGETHER, /* they may all synchronize */
  BY_TEAMS  /* a team takes each number, with a workspace of its own */
} kernel_kind;

typedef struct kernel_call {
  const char *name;
  void (*on_cpu)(const struct kernel_call *call, char *workspace);
  kernel_kind kind;
  const void *task;
  int64_t count; /* of teams, or about how many threads it could keep busy */
  size_t workspace_bytes;
} kernel_call;

/* Each takes the memory that it needs from the queue, which may only be counting. */
struct kernel_runner {
  void (*run)(queue *to, const kernel_call *call);
  void (*fill)(queue *to, void *memory, int byte, size_t bytes);
  void (*sort)(queue *to, keyed_items from, keyed_items sorted, int64_t count, int bits);
  void (*sum_up)(queue *to, uint32_t *terms, int64_t count); /* exclusive, in place */
};

void enqueue(queue *to, kernel_call call);

/* The numbers that one thread, or one set of lanes, takes. */
typedef struct thread_share {
  uint32_t first;
  uint32_t end;
  uint32_t step;
} thread_share;

enum { WARP_THREADS = 32 };

typedef struct lanes {
  int32_t lane;
  int32_t size;
} lanes;

typedef struct __attribute__((aligned(16))) four_words {
  uint32_t at[4];
} four_words;

#ifdef __cplusplus
}
#endif

#endif
