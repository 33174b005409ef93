#include "parallel/kernels.h"
#include "support/error.h"
#include "support/numbers.h"

/* Tuning. Each allocation on a GPU takes as long as a pass over millions of entries. */
enum { BLOCK_BYTES_PER_ENTRY = 16, LEAST_BLOCK_BYTES = 1 << 20 };

queue queue_open(allocator memory, void *stream, int threads, int64_t n_entries,
                 colorsched_error *error) {
  queue made = {memory.device, stream, threads, .error = error, .work.memory = memory};
  made.work.keeps_blocks = !memory.device->is_host;
  if (made.work.keeps_blocks)
    made.work.least_block = BLOCK_BYTES_PER_ENTRY * (size_t)n_entries + LEAST_BLOCK_BYTES;
  return made;
}

colorsched_status queue_close(queue *own) {
  colorsched_status ended =
      own->work.first ? own->device->synchronize(own->stream, own->status ? NULL : own->error)
                      : COLORSCHED_OK;
  arena_free(&own->work);
  pool_free(&own->scratch);
  return own->status ? own->status : ended;
}

void queue_copy(queue *in, void *to, const void *from, size_t bytes) {
  if (queue_runs(in) && bytes)
    in->status = in->device->copy(to, from, bytes, in->stream, in->error);
}

void *queue_upload(queue *to, arena *into, const void *from, int64_t count, size_t size) {
  void *copy = queue_take(to, into, count, size);
  queue_copy(to, copy, from, count * size);
  return copy;
}

const void *queue_borrow(queue *to, const void *from, int64_t count, size_t size) {
  return !from || to->device->is_host ? from : queue_upload(to, &to->work, from, count, size);
}

void *queue_download(queue *in, const void *from, int64_t count, size_t size) {
  void *copy = queue_runs(in) ? pool_array(&in->scratch, count, size) : NULL;
  if (queue_runs(in) && queue_check_memory(in, copy))
    queue_copy(in, copy, from, count * size);
  return queue_runs(in) ? copy : NULL;
}

int64_t queue_read(queue *in, const uint32_t *word, int64_t bound) {
  uint32_t value = 0;
  queue_copy(in, &value, word, sizeof value);
  return queue_runs(in) ? value : bound;
}

void enqueue(queue *to, kernel_call call) {
  arena_mark mark = to->work.top;
  if (!to->status && call.count)
    to->device->kernels->run(to, &call);
  arena_release(&to->work, mark);
}

void enqueue_fill(queue *to, void *memory, int byte, size_t bytes) {
  if (queue_runs(to) && bytes)
    to->device->kernels->fill(to, memory, byte, bytes);
}

void enqueue_sort(queue *to, keyed_items from, keyed_items sorted, int64_t count, int bits) {
  arena_mark mark = to->work.top;
  if (!from.items)
    from.items = (uint32_t *)queue_numbers(to, &to->work, count);
  if (!sorted.keys)
    TAKE(to, sorted.keys, count);
  if (!to->status && count)
    to->device->kernels->sort(to, from, sorted, count, bits ? bits : 1);
  arena_release(&to->work, mark);
}

void enqueue_starts(queue *to, uint32_t *counts, int64_t n) {
  arena_mark mark = to->work.top;
  if (!to->status)
    to->device->kernels->sum_up(to, counts, n + 1);
  arena_release(&to->work, mark);
}

int32_t queue_total(queue *in, uint32_t *counts, int64_t n) {
  arena_mark mark = in->work.top;
  copy_task task = {.n = (uint32_t)n + 1, .from = counts};
  TAKE_ZEROS(in, task.to, 1);
  enqueue_starts(in, counts, n);
  enqueue_find_highest(in, &task, n / 16 + 1);
  int64_t highest = queue_read(in, task.to, 0); /* a sum cannot wrap before it passes the limit */
  arena_release(&in->work, mark);
  return (int32_t)min64(highest, COLORSCHED_MAX_COUNT);
}

/* A counting sort needs no more memory, and is quicker on a few threads. */
static void group_on_host(const int32_t *keys, int64_t n, int64_t n_keys, device_groups out) {
  memset(out.start, 0, (n_keys + 1) * sizeof *out.start);
  for (int64_t i = 0; i < n; i++)
    if (keys[i] >= 0)
      out.start[keys[i]]++;
  for (int64_t key = 1; key <= n_keys; key++)
    out.start[key] += out.start[key - 1];
  for (int64_t i = n - 1; i >= 0; i--)
    if (keys[i] >= 0)
      out.members[--out.start[keys[i]]] = (int32_t)i;
}

void enqueue_group(queue *to, const int32_t *keys, int64_t n, int64_t n_keys, device_groups out) {
  arena_mark mark = to->work.top;
  start_task task = {(const uint32_t *)keys, (uint32_t)n, (uint32_t)n_keys, out.start};
  if (out.members && to->device->is_host) {
    if (queue_runs(to))
      group_on_host(keys, n, n_keys, out);
    return;
  }
  if (out.members) {
    key_task unsorted = {keys, task.n, task.n_keys, {0}};
    keyed_items sorted = {.items = (uint32_t *)out.members};
    TAKE(to, unsorted.out.keys, n);
    TAKE(to, unsorted.out.items, n);
    task.sorted_keys = TAKE(to, sorted.keys, n);
    enqueue_key_items(to, &unsorted, n);
    enqueue_sort(to, unsorted.out, sorted, n, bit_length(n_keys));
  }
  enqueue_find_starts(to, &task, n_keys + 1);
  arena_release(&to->work, mark);
}

int32_t *queue_numbers(queue *to, arena *into, int64_t n) {
  copy_task task = {(uint32_t)n, NULL, queue_take(to, into, n, sizeof(int32_t))};
  enqueue_copy_words(to, &task, n);
  return (int32_t *)task.to;
}

void *queue_keep_copy(queue *to, const void *from, int64_t count, size_t size) {
  copy_task task = {(uint32_t)divide_up(count * (int64_t)size, sizeof(uint32_t)), from,
                    queue_take(to, to->tables, count, size)};
  enqueue_copy_words(to, &task, (int64_t)task.n);
  return task.to;
}
