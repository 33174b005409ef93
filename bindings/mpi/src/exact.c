/* Each rank's bound checks that rank's sums, but none sees the exchange add them. So a bounded
 * exchange first makes the same additions on the host. If none rounds, the result is the exact sum
 * of all values, and so the same for every partition. */
#include "runner.h"

colorsched_status build_exact_check(colorsched_mpi_runner *runner, holdings shared,
                                    const int32_t *place, colorsched_error *error) {
  runner->arrivals = pool_array(&runner->host, shared.n, sizeof(arrival));
  if (!runner->arrivals)
    return FAIL_MEMORY(error, "the shared rows");
  for (int32_t i = 0; i < shared.n; i++)
    runner->arrivals[i] = (arrival){shared.items[i].row, place[shared.items[i].row]};
  return COLORSCHED_OK;
}

/* Taking the larger term from a sum never rounds, in any mode. A NaN or an infinity fails too. */
static bool add_exactly(double *sum, double term) {
  const double held = *sum;
  *sum = held + term;
  return *sum - held == term && *sum - term == held;
}

colorsched_status check_exact(const colorsched_mpi_runner *runner, colorsched_error *error) {
  const int64_t width = runner->how.width;
  const double *terms = runner->inbox.for_mpi;
  double *sums = runner->outbox.for_mpi; /* it has been sent */
  memset(sums, 0, runner->outbox.on_device.bytes);
  const arrival *next = runner->arrivals;
  for (const neighbor *from = runner->neighbors; from < runner->neighbors + runner->n_neighbors;
       from++)
    for (int i = 0; i < from->n_rows; i++, next++)
      for (int64_t w = 0; w < width; w++, terms++)
        if (!add_exactly(sums + next->place * width + w, *terms))
          return FAIL_AT(error, COLORSCHED_ERROR_LIMIT, -1, -1, next->row,
                         "the bounded sum in row %d is not exact with the %.17g of rank %d: give "
                         "all ranks one bound that covers the values of them all, and start from "
                         "whole ticks",
                         next->row, *terms, from->rank);
  return COLORSCHED_OK;
}
