/* Exclusive updates, beside a mutex per row. */
#include "problem.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct updates {
  const int32_t *row_of;
  int64_t *table;
} updates;

static int stir_batch(void *context, const int32_t *batch, int32_t n, int thread) {
  const updates *job = context;
  (void)thread;
  for (int32_t i = 0; i < n; i++)
    stir(job->table + WIDTH * job->row_of[batch[i]], batch[i]);
  return 0;
}

static const int64_t *scheduled(const int32_t *row_of, int32_t *order) {
  updates job = {row_of, zeros(N_CELLS, sizeof(int64_t))};
  colorsched_sets sets = colorsched_sets_fixed_i32(N_UPDATES, 1, row_of, N_ROWS);
  colorsched_plan *plan = plan_with(&sets, NULL);
  CHECK(colorsched_plan_update(plan, stir_batch, &job, &error));
  memcpy(order, schedule_of(plan).elements, N_UPDATES * sizeof *order);
  return job.table;
}

static const int64_t *with_locks(const int32_t *row_of, int32_t *order) {
  int64_t *table = zeros(N_CELLS, sizeof *table);
  atomic_int n_logged = 0;
  pthread_mutex_t *locks = zeros(N_ROWS, sizeof(pthread_mutex_t));
  for (int row = 0; row < N_ROWS; row++)
    pthread_mutex_init(&locks[row], NULL);
#pragma omp parallel for
  for (int update = 0; update < N_UPDATES; update++) {
    pthread_mutex_lock(&locks[row_of[update]]);
    stir(table + WIDTH * row_of[update], update);
    order[n_logged++] = update;
    pthread_mutex_unlock(&locks[row_of[update]]);
  }
  for (int row = 0; row < N_ROWS; row++)
    pthread_mutex_destroy(&locks[row]);
  return table;
}

int main(void) {
  compare(scheduled, with_locks);
  return finish();
}
