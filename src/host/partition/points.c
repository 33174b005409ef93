/* Recursive coordinate bisection, which orders the elements; the tiles are runs of that order. */
#include "color/draw.h"
#include "partition/tile.h"
#include "support/error.h"
#include "support/threads.h"

#include <float.h>
#include <math.h>

enum { TASK_SITES = 1 << 14 };

typedef struct site {
  float at[3]; /* relative to the first point, to keep precision far from the origin */
  int32_t element;
} site;

static inline bool precedes(const site *a, const site *b, int axis) {
  return (a->at[axis] < b->at[axis]) | ((a->at[axis] == b->at[axis]) & (a->element < b->element));
}

/* Moves the sites that precede sites[pivot] to the front, with it next; returns its place. */
static int32_t split_at(site *sites, int32_t n, int32_t pivot, int axis) {
  const site chosen = sites[pivot];
  sites[pivot] = sites[n - 1];
  int32_t front = 0;
  for (int32_t i = 0; i < n - 1; i++) {
    site next = sites[i];
    sites[i] = sites[front];
    sites[front] = next;
    front += precedes(&next, &chosen, axis);
  }
  sites[n - 1] = sites[front];
  sites[front] = chosen;
  return front;
}

static void select_lowest(site *sites, int32_t n, int32_t wanted, int axis) {
  uint64_t random = (uint64_t)n;
  while (wanted > 0 && wanted < n) {
    int32_t place = split_at(sites, n, draw_below(&random, n), axis);
    if (place >= wanted) {
      n = place;
    } else {
      sites += place + 1;
      wanted -= place + 1;
      n -= place + 1;
    }
  }
}

static int longest_axis(const site *sites, int32_t n) {
  site low = sites[0];
  site high = sites[0];
  for (int32_t i = 1; i < n; i++)
    for (int axis = 0; axis < 3; axis++) {
      low.at[axis] = sites[i].at[axis] < low.at[axis] ? sites[i].at[axis] : low.at[axis];
      high.at[axis] = sites[i].at[axis] > high.at[axis] ? sites[i].at[axis] : high.at[axis];
    }
  int longest = 2; /* a tie cuts the last axis: grids are usually stored along the first */
  for (int axis = 1; axis >= 0; axis--)
    if (high.at[axis] - low.at[axis] > high.at[longest] - low.at[longest])
      longest = axis;
  return longest;
}

/* Cuts at multiples of `leaf`, so that only the last leaf is short. */
static void bisect(site *sites, int32_t n, int32_t leaf) {
  while (n > leaf) {
    int32_t half = (int32_t)(divide_up(n, leaf) / 2 * leaf);
    select_lowest(sites, n, half, longest_axis(sites, n));
    if (half < TASK_SITES) {
      bisect(sites, half, leaf);
    } else {
#pragma omp task
      bisect(sites, half, leaf);
    }
    sites += half;
    n -= half;
  }
}

static colorsched_status read_sites(const double *points, int dims, int32_t n, site *sites,
                                    colorsched_error *error) {
  for (int32_t e = 0; e < n; e++) {
    sites[e] = (site){.element = e};
    for (int axis = 0; axis < dims; axis++) {
      double at = points[(int64_t)e * dims + axis];
      if (!isfinite(at))
        return FAIL_AT(error, COLORSCHED_ERROR_INVALID, e, -1, -1,
                       "the point of element %d is not finite", e);
      at -= points[axis];
      /* No subnormals: a thread that flushes them would cut elsewhere. */
      sites[e].at[axis] = fabs(at) < 0x1p-100 ? 0 : (float)fmax(-FLT_MAX, fmin(at, FLT_MAX));
    }
  }
  return COLORSCHED_OK;
}

colorsched_status tile_by_points(const lists *view, const double *points, int dims, int32_t cap,
                                 int threads, int32_t *tile, colorsched_error *error) {
  int32_t n = view->n_elements;
  pool scratch = {0};
  site *sites = pool_array(&scratch, n, sizeof *sites);
  int32_t *order = pool_array(&scratch, n, sizeof *order);
  colorsched_status status =
      sites && order ? read_sites(points, dims, n, sites, error) : FAIL_MEMORY(error, "the points");
  if (!status) {
    /* With mixed arities, tiles do not end where leaves do, so the leaves are made smaller. */
    int32_t leaf = max32(1, cap / view->max_arity / (view->start ? 8 : 1));
#pragma omp parallel num_threads(usable_threads(threads))
#pragma omp single
    bisect(sites, n, leaf);
    for (int32_t i = 0; i < n; i++)
      order[i] = sites[i].element;
    tile_runs(view, order, n, cap, 0, tile);
  }
  pool_free(&scratch);
  return status;
}
