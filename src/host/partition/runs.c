#include "partition/tile.h"

int32_t tile_runs(const lists *view, const int32_t *order, int32_t n, int32_t cap, int32_t first,
                  int32_t *tile) {
  int32_t next = first;
  int32_t room = 0;
  for (int32_t i = 0; i < n; i++) {
    int32_t element = order ? order[i] : i;
    int32_t load = tile_load(view, element);
    if (load > room) {
      next++;
      room = cap;
    }
    room -= load;
    tile[element] = next - 1;
  }
  return next;
}
