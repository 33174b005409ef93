/* "Threads must update several cells of one row together; my shared-memory lock only works in one
 * block." Each update here rewrites a whole row from all of its cells, and no two commute. */
#include "../support/example.h"

enum { N_UPDATES = 1 << 16, N_ROWS = 1 << 12, WIDTH = 4, N_CELLS = N_ROWS * WIDTH };

HOST_DEVICE static inline void stir(int64_t *row, int update) {
  const int64_t prime = 2147483647;
  for (int cell = 0; cell < WIDTH; cell++)
    row[cell] = (row[cell] * (update + 2) + row[(cell + 1) % WIDTH] + 1) % prime;
}

static inline int32_t *random_rows(void) {
  int32_t *row_of = (int32_t *)zeros(N_UPDATES, sizeof *row_of);
  for (int update = 0; update < N_UPDATES; update++)
    row_of[update] = random_below(N_ROWS);
  return row_of;
}

static inline bool equals_serial_loop(const int64_t *table, const int32_t *row_of,
                                      const int32_t *order) {
  int64_t *serial = (int64_t *)zeros(N_CELLS, sizeof *serial);
  for (int i = 0; i < N_UPDATES; i++)
    stir(serial + WIDTH * row_of[order[i]], order[i]);
  return same_bits(table, serial, N_CELLS * sizeof *table);
}

static inline int rows_that_differ(const int64_t *a, const int64_t *b) {
  int n = 0;
  for (int row = 0; row < N_ROWS; row++)
    n += !same_bits(a + WIDTH * row, b + WIDTH * row, WIDTH * sizeof *a);
  return n;
}

/* Returns the table, and lists the updates in the order that they took. All lie on the host. */
typedef const int64_t *updater(const int32_t *row_of, int32_t *order);

static inline void compare(updater *scheduled, updater *with_locks) {
  const int32_t *row_of = random_rows();
  int32_t *order = (int32_t *)zeros(N_UPDATES, sizeof *order);
  const int64_t *planned[2];
  const int64_t *locked[2];
  for (int run = 0; run < 2; run++) {
    planned[run] = scheduled(row_of, order);
    expect(equals_serial_loop(planned[run], row_of, order),
           "scheduled updates equal a serial loop in the plan's order");
    locked[run] = with_locks(row_of, order);
    expect(equals_serial_loop(locked[run], row_of, order),
           "locked updates equal a serial loop in the order that they happened to take");
  }
  printf("of %d rows, %d differ between the scheduled runs, and %d between the locked ones\n",
         N_ROWS, rows_that_differ(planned[0], planned[1]), rows_that_differ(locked[0], locked[1]));
}
