/* Boundary and interior elements, in every form of sets. The judge is a scatter: an element is on
 * the boundary if its values reach a shared row. */
#include "harness.h"

enum { N_SEEDS = 24, N_ELEMENTS = 20, ARITY = 3, N_ROWS = 5 * 4 * 3, MAX_CELLS = 27 };

typedef struct sample {
  colorsched_sets sets;
  int64_t wide[ARITY * N_ELEMENTS];
  int32_t narrow[ARITY * N_ELEMENTS];
  int64_t offsets[N_ELEMENTS + 1];
  int64_t start[N_ELEMENTS + 1]; /* of each element's values */
} sample;

/* Fixed lists, mixed lists and boxes in turn, with some indices skipped or off the grid. */
static void fill_sample(sample *made, int seed) {
  const bool mixed = seed % 3 == 1;
  const bool boxes = seed % 3 == 2;
  colorsched_sets *sets = &made->sets;
  *sets = seed % 2 ? colorsched_sets_fixed_i64(N_ELEMENTS, ARITY, made->wide, N_ROWS)
                   : colorsched_sets_fixed_i32(N_ELEMENTS, ARITY, made->narrow, N_ROWS);
  sets->base = seed / 2 % 2;
  const bool skips = seed >= N_SEEDS / 2;
  sets->on_bad_index = skips ? COLORSCHED_ON_BAD_SKIP : COLORSCHED_ON_BAD_FAIL;
  for (int i = 0; i < ARITY * N_ELEMENTS; i++) {
    const int32_t drawn = (int32_t)(mix(seed, i, 0) % (boxes ? 8 : N_ROWS + 1));
    made->wide[i] = made->narrow[i] = boxes                 ? drawn - 2
                                      : skips && i % 5 == 0 ? (drawn - N_ROWS / 2) * 50000000
                                                            : drawn - 1 + sets->base;
  }
  if (mixed) {
    sets->offsets = made->offsets;
    sets->offset_type = COLORSCHED_I64;
  } else if (seed / 4 % 2) {
    sets->element_stride = 1;
    sets->corner_stride = N_ELEMENTS;
  }
  int64_t arity = boxes ? 1 : ARITY;
  for (int axis = 0; boxes && axis < 3; axis++) {
    sets->grid_dims = 3;
    sets->grid[axis] = 5 - axis;
    arity *= sets->extent[axis] = 1 + (int64_t)(mix(seed, axis, 1) % 3);
    sets->anchor[axis] = (int64_t)(mix(seed, axis, 2) % sets->extent[axis]);
    sets->periodic[axis] = mix(seed, axis, 3) % 2 != 0;
  }
  for (int e = 0; e <= N_ELEMENTS; e++) {
    made->start[e] = !e ? 0 : made->start[e - 1] + (mixed ? e % (ARITY + 1) : arity);
    made->offsets[e] = made->start[e] + sets->base;
  }
}

/* Bit e tells whether element e writes a shared row. */
static uint32_t find_boundary(world here, const sample *made, const colorsched_plan *plan,
                              const int64_t *ids) {
  colorsched_runner *runner = plain_runner(COLORSCHED_CPU, plan);
  uint32_t boundary = 0;
  for (int e = 0; e < N_ELEMENTS; e++) {
    double values[MAX_CELLS * N_ELEMENTS] = {0};
    double out[N_ROWS] = {0};
    for (int64_t i = made->start[e]; i < made->start[e + 1]; i++)
      values[i] = 1;
    CHECK(colorsched_scatter(runner, values, out, NULL, &error));
    for (int row = 0; row < N_ROWS; row++)
      boundary |= (uint32_t)(out[row] > 0 && ids[row] >= 0 && here.size > 1) << e;
  }
  return boundary;
}

static void check_refusals(const colorsched_mpi_runner *runner) {
  const int32_t past_the_end = N_ROWS;
  const int32_t first = 0;
  const colorsched_sets good = colorsched_sets_fixed_i32(1, 1, &first, N_ROWS);
  const colorsched_sets bad_index = colorsched_sets_fixed_i32(1, 1, &past_the_end, N_ROWS);
  const colorsched_sets more_rows = colorsched_sets_fixed_i32(1, 1, &past_the_end, N_ROWS + 1);
  const colorsched_sets negative = colorsched_sets_fixed_i32(1, 1, (int32_t[]){-2}, N_ROWS);
  int32_t order;
  int64_t n;
  REFUSED(colorsched_mpi_split_elements(runner, &bad_index, &order, &n, &error), "60");
  REFUSED(colorsched_mpi_split_elements(runner, &negative, &order, &n, &error), "only -1 is");
  REFUSED(colorsched_mpi_split_elements(runner, &more_rows, &order, &n, &error), "has 61 rows");
  REFUSED(colorsched_mpi_split_elements(NULL, &good, &order, &n, &error), "`runner`");
  REFUSED(colorsched_mpi_split_elements(runner, NULL, &order, &n, &error), "`sets`");
  REFUSED(colorsched_mpi_split_elements(runner, &good, NULL, &n, &error), "`order`");
  REFUSED(colorsched_mpi_split_elements(runner, &good, &order, NULL, &error), "`n_boundary`");
}

void test_split(world here) {
  for (int seed = 0; seed < N_SEEDS; seed++) {
    sample made;
    fill_sample(&made, seed);
    int64_t ids[N_ROWS];
    for (int row = 0; row < N_ROWS; row++)
      ids[row] = mix(seed, row, 4) % 5 ? -1 : row;
    const colorsched_plan *plan = plan_with(&made.sets, NULL);
    colorsched_mpi_runner *runner = mpi_runner(here, plan, ids, colorsched_runner_defaults(), 0);
    int32_t order[N_ELEMENTS];
    int64_t n_boundary;
    sample *there = upload(here, &made, sizeof made);
    colorsched_sets sets = made.sets;
    sets.device = here.device;
    sets.indices = sets.index_type == COLORSCHED_I64 ? (void *)there->wide : (void *)there->narrow;
    sets.offsets = sets.offsets ? there->offsets : NULL;
    CHECK(colorsched_mpi_split_elements(runner, &sets, order, &n_boundary, &error));
    colorsched_device_free(here.device, there);
    const uint32_t boundary = find_boundary(here, &made, plan, ids);
    REQUIRE(n_boundary == __builtin_popcount(boundary));
    for (int64_t e = 0, first = 0, second = n_boundary; e < N_ELEMENTS; e++)
      REQUIRE(order[boundary >> e & 1 ? first++ : second++] == e);
    check_refusals(runner);
    colorsched_mpi_runner_destroy(runner);
  }
}
