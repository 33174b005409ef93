/* The sets that keep tied elements apart: those of the file, with one row for each group of ties.
 */
#include "job.h"

#include <stdlib.h>

static int32_t root_of(int32_t *parent, int32_t row) {
  while (parent[row] != row)
    row = parent[row] = parent[parent[row]];
  return row;
}

/* A row conflicts with all of its granule, so a tie joins two granules. */
static void join_granules(const job *j, int32_t *parent, int32_t n_rows) {
  int64_t granule = j->request.planning.granule;
  for (int32_t row = 1; row < n_rows; row++)
    if (job_row(j, row) / granule == job_row(j, row - 1) / granule) {
      int32_t a = root_of(parent, row);
      int32_t b = root_of(parent, row - 1);
      parent[a > b ? a : b] = a > b ? b : a;
    }
}

colorsched_status job_tie_rows(job *j) {
  const colorsched_sets *own = colorsched_input_sets(j->input);
  const int32_t *ties = colorsched_input_ties(j->input);
  j->tied_sets = j->sets;
  if (!ties || j->request.command == INFO)
    return COLORSCHED_OK;
  const int32_t *offsets = own->offsets;
  int64_t n_entries = offsets ? offsets[own->n_elements] : own->n_elements * own->arity;
  int32_t *parent = malloc((size_t)own->n_rows * sizeof *parent);
  j->tied_sets.indices = j->tied_indices = malloc((size_t)n_entries * sizeof(int32_t));
  if (parent && j->tied_indices) {
    memcpy(parent, ties, (size_t)own->n_rows * sizeof *parent);
    join_granules(j, parent, (int32_t)own->n_rows);
    for (int64_t i = 0; i < n_entries; i++)
      j->tied_indices[i] = (int32_t)job_row(j, root_of(parent, ((const int32_t *)own->indices)[i]));
  }
  bool made = parent && j->tied_indices;
  free(parent);
  return made ? COLORSCHED_OK : NO_MEMORY(&j->error, "the ties");
}

colorsched_status job_check_ties(job *j) {
  if (!j->tied_indices)
    return COLORSCHED_OK;
  colorsched_coloring coloring = colorsched_coloring_defaults();
  CHECK(colorsched_plan_tile_coloring(j->plan, &coloring, &j->error));
  colorsched_status status =
      job_blame(j, j->request.plan_path ? j->request.plan_path : j->request.path,
                colorsched_coloring_check(&j->tied_sets, &coloring, &j->error));
  if (status != COLORSCHED_ERROR_CONFLICT)
    return status;
  return FAILURE(&j->error, status, "%s, through a tie: plan again, or use --no-ties",
                 j->error.message);
}
