#include "keys.h"

#include "support/sort.h"

/* The bucket that holds the key's number + 1, or the empty one where it belongs. */
static int32_t *bucket_of(const key_set *set, int64_t key) {
  const int64_t *keys = set->keys.data;
  uint64_t mask = (uint64_t)set->n_buckets - 1;
  uint64_t at = key_mix((uint64_t)key) & mask;
  while (set->buckets[at] && keys[set->buckets[at] - 1] != key)
    at = (at + 1) & mask;
  return &set->buckets[at];
}

static bool key_set_reserve(key_set *set, int64_t count) {
  if (2 * count < set->n_buckets)
    return true;
  if (count > INT32_MAX)
    return false;
  int64_t n_buckets = 16;
  while (n_buckets <= 2 * count)
    n_buckets *= 2;
  int32_t *buckets = calloc((size_t)n_buckets, sizeof *buckets);
  if (!buckets)
    return false;
  free(set->buckets);
  set->buckets = buckets;
  set->n_buckets = n_buckets;
  for (int32_t i = 0; i < set->keys.count; i++)
    *bucket_of(set, ((int64_t *)set->keys.data)[i]) = i + 1;
  return true;
}

int64_t key_set_add(key_set *set, int64_t key) {
  int64_t count = set->keys.count + 1;
  if (!key_set_reserve(set, count) || !array_reserve(&set->keys, count, sizeof key))
    return -1;
  int32_t *bucket = bucket_of(set, key);
  if (!*bucket) {
    ((int64_t *)set->keys.data)[set->keys.count++] = key;
    *bucket = (int32_t)set->keys.count;
  }
  return *bucket - 1;
}

int64_t key_set_find(const key_set *set, int64_t key) {
  return set->buckets ? *bucket_of(set, key) - 1 : -1;
}

void key_set_free(key_set *set) {
  free(set->keys.data);
  free(set->buckets);
  *set = (key_set){0};
}

static bool sort_array(array *keys) {
  uint64_t *spare = malloc((size_t)keys->count * sizeof *spare);
  if (!spare)
    return false;
  uint64_t *sorted = sort_keys(keys->data, spare, keys->count, 0);
  free(sorted == spare ? keys->data : spare);
  *keys = (array){sorted, keys->count, keys->count};
  return true;
}

bool keys_sort_distinct(array *keys) {
  int64_t *key = keys->data;
  int64_t ascending = 1;
  while (ascending < keys->count && key[ascending - 1] <= key[ascending])
    ascending++;
  if (ascending < keys->count && !sort_array(keys))
    return false;
  key = keys->data;
  int64_t kept = 0;
  for (int64_t i = 0; i < keys->count; i++)
    if (!kept || key[i] != key[kept - 1])
      key[kept++] = key[i];
  keys->count = kept;
  return true;
}
