#include "parallel/queue.h"
#include "support/error.h"

#include <stdlib.h>

enum { ALIGNMENT = 256 }; /* as cudaMalloc's, so that a warp's reads do not straddle lines */

typedef struct arena_block {
  struct arena_block *next;
  void *memory;
  size_t room; /* after aligning */
} arena_block;

static void free_blocks(arena *of, arena_block **from) {
  for (arena_block *block; (block = *from); free(block)) {
    *from = block->next;
    allocator_give_back(&of->memory, block->memory, block->room + ALIGNMENT);
  }
}

static arena_block **after_top(arena *of) {
  return of->top.block ? &of->top.block->next : &of->first;
}

void arena_release(arena *from, arena_mark mark) {
  from->top = mark;
  if (!from->keeps_blocks)
    free_blocks(from, after_top(from));
}

void arena_free(arena *all) {
  free_blocks(all, &all->first);
  all->top = (arena_mark){0};
}

static void move_to_next_block(queue *to, arena *from, size_t bytes) {
  arena_block **next = after_top(from);
  if (!*next) {
    *next = calloc(1, sizeof **next);
    if (!queue_check_memory(to, *next))
      return;
    size_t room = bytes > from->least_block ? bytes : from->least_block;
    to->status = allocator_take(&from->memory, room + ALIGNMENT, &(*next)->memory, to->error);
    (*next)->room = to->status ? 0 : room;
  }
  from->top.block = *next;
  from->top.used = 0;
}

void *queue_take(queue *to, arena *from, int64_t count, size_t size) {
  static _Alignas(ALIGNMENT) char nowhere[ALIGNMENT];
  size_t bytes = ((size_t)count * size / ALIGNMENT + 1) * ALIGNMENT;
  arena_mark *top = &from->top;
  top->total += bytes;
  from->most = top->total > from->most ? top->total : from->most;
  while (queue_runs(to) && (!top->block || top->block->room - top->used < bytes))
    move_to_next_block(to, from, bytes);
  if (!queue_runs(to))
    return nowhere;
  char *memory = top->block->memory;
  top->used += bytes;
  return memory + -(uintptr_t)memory % ALIGNMENT + top->used - bytes;
}
