#include "relay/relay.h"

#include <sched.h>

void run_relay(cpu_run *run, const colorsched_detail_relay *relay, tile_runner *run_tile,
               const void *tables) {
  atomic_int *done = run->operands.call->scratch;
  reset_if_replacing(run);
#pragma omp for schedule(static)
  for (int32_t tile = 0; tile < relay->n_tiles; tile++)
    atomic_init(&done[tile], 0);
  /* Tiles are handed out in order, so each predecessor has a thread already. */
  for (int64_t tile; (tile = atomic_fetch_add(&run->next_tile, 1)) < relay->n_tiles;) {
    for (int32_t i = relay->start[tile]; i < relay->start[tile + 1]; i++)
      while (!atomic_load_explicit(&done[relay->predecessors[i]], memory_order_acquire))
        sched_yield();
    run_tile(run, tables, (int32_t)tile);
    atomic_store_explicit(&done[tile], 1, memory_order_release);
  }
}
