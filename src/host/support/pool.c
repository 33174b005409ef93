#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise

#include "support/pool.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct pool_block {
  struct pool_block *older;
  size_t bytes;
  alignas(max_align_t) unsigned char data[];
};

void prefer_huge_pages(void *data, size_t bytes) {
  const size_t huge_page = 2 << 20;
  size_t lead = -(uintptr_t)data % huge_page;
  if (bytes >= lead + huge_page)
    madvise((char *)data + lead, (bytes - lead) / huge_page * huge_page, MADV_HUGEPAGE);
}

/* The smallest that is large enough, so that the others remain for larger arrays. */
static struct pool_block *take_spare(pool *owner, size_t bytes, bool zeroed) {
  struct pool_block **best = NULL;
  for (struct pool_block **link = &owner->spare; *link; link = &(*link)->older)
    if ((*link)->bytes >= bytes && (!best || (*link)->bytes < (*best)->bytes))
      best = link;
  if (!best)
    return NULL;
  struct pool_block *block = *best;
  *best = block->older;
  if (zeroed)
    memset(block->data, 0, bytes);
  return block;
}

static struct pool_block *take_block(pool *owner, size_t bytes, bool zeroed) {
  struct pool_block *block = take_spare(owner, bytes, zeroed);
  if (block)
    return block;
  block = zeroed ? calloc(1, sizeof *block + bytes) : malloc(sizeof *block + bytes);
  if (block)
    block->bytes = bytes;
  return block;
}

static void *allocate(pool *owner, int64_t count, size_t size, bool zeroed) {
  struct pool_block *block = NULL;
  size_t bytes = 0;
  if (count >= 0 && !__builtin_mul_overflow(count, size, &bytes) && bytes < PTRDIFF_MAX / 2)
    block = take_block(owner, bytes, zeroed);
  if (!block) {
    owner->failed = true;
    return NULL;
  }
  if (!zeroed)
    prefer_huge_pages(block->data, bytes);
  block->older = owner->newest;
  owner->newest = block;
  return block->data;
}

void *pool_array(pool *owner, int64_t count, size_t size) {
  return allocate(owner, count, size, false);
}

void *pool_zeros(pool *owner, int64_t count, size_t size) {
  return allocate(owner, count, size, true);
}

void *pool_copy(pool *owner, const void *from, int64_t count, size_t size) {
  void *copy = pool_array(owner, count, size);
  if (copy && count)
    memcpy(copy, from, (size_t)count * size);
  return copy;
}

int32_t *pool_filled(pool *owner, int64_t count, int32_t value) {
  int32_t *array = pool_array(owner, count, sizeof *array);
  for (int64_t i = 0; array && i < count; i++)
    array[i] = value;
  return array;
}

void pool_drop(pool *owner, const void *array) {
  for (struct pool_block **link = &owner->newest; *link; link = &(*link)->older) {
    struct pool_block *block = *link;
    if (block->data == array) {
      *link = block->older;
      free(block);
      return;
    }
  }
}

void pool_recycle(pool *owner) {
  for (struct pool_block *block; (block = owner->newest); owner->spare = block) {
    owner->newest = block->older;
    block->older = owner->spare;
  }
  owner->failed = false;
}

void pool_free(pool *owner) {
  pool_recycle(owner);
  for (struct pool_block *block; (block = owner->spare); free(block))
    owner->spare = block->older;
}
