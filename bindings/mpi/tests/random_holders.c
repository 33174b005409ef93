/* The exchange by itself, on seeded choices of who holds what. Each rank works out the right bits
 * alone, by adding the holders' values in rank order. */
#include "harness.h"

enum { N_SEEDS = 24, MAX_IDS = 400, MAX_WIDTH = 3 };

typedef struct holding {
  uint64_t seed;
  int width;
  int32_t n_rows;
  int32_t index[MAX_IDS];
  int64_t ids[MAX_IDS];
} holding;

/* Each rank has its own density, from none of the rows to all. */
static bool holds(uint64_t seed, int rank, int32_t index) {
  return mix(seed, rank, index) % 4 < mix(seed, rank, -1) % 5;
}

static bool offers(uint64_t seed, int rank, int32_t index) {
  return holds(seed, rank, index) && mix(seed + 1000, rank, index) % 8;
}

static bool counts_for(world here, const holding *mine, int32_t row, int rank) {
  return rank == here.rank || (mine->ids[row] >= 0 && offers(mine->seed, rank, mine->index[row]));
}

static double value_on(const holding *mine, int rank, int32_t row, int w) {
  return rough_real(mix(mine->seed + 2000, rank, MAX_WIDTH * mine->index[row] + w));
}

/* Each rank numbers its rows in another order. */
static holding choose_rows(world here, uint64_t seed) {
  holding mine = {.seed = seed, .width = 1 + (int)(seed % MAX_WIDTH)};
  for (int32_t i = 0; i < MAX_IDS; i++) {
    int32_t index = i * (10 * here.rank + 3) % MAX_IDS;
    if (!holds(seed, here.rank, index))
      continue;
    mine.index[mine.n_rows] = index;
    mine.ids[mine.n_rows++] = !offers(seed, here.rank, index) ? -1
                              : seed % 2                      ? sparse_id(index)
                                                              : index;
  }
  return mine;
}

static void check_info(world here, const holding *mine, colorsched_mpi_runner_info info) {
  int64_t shared_rows = 0;
  int64_t sent_rows = 0;
  int64_t neighbors = 0;
  bool *met = zeros(here.size, sizeof *met);
  for (int32_t row = 0; row < mine->n_rows; row++) {
    int n_holders = 0;
    for (int rank = 0; rank < here.size; rank++) {
      if (!counts_for(here, mine, row, rank))
        continue;
      REQUIRE(n_holders || info.owners[row] == rank);
      n_holders++;
      neighbors += rank != here.rank && !met[rank];
      met[rank] = true;
    }
    shared_rows += n_holders > 1;
    sent_rows += n_holders - 1;
  }
  REQUIRE(info.shared_rows == shared_rows && info.neighbors == neighbors);
  REQUIRE(info.sent_bytes == sent_rows * mine->width * (int64_t)sizeof(double));
}

/* The components lie apart: as separate arrays on some ranks, and by a stride on others. */
static void check_exchange(world here, const holding *mine, colorsched_mpi_runner *runner,
                           bool in_halves) {
  double rows[MAX_WIDTH][MAX_IDS] = {0};
  double expected[MAX_WIDTH][MAX_IDS] = {0};
  for (int w = 0; w < mine->width; w++)
    for (int32_t row = 0; row < mine->n_rows; row++) {
      rows[w][row] = value_on(mine, here.rank, row, w);
      for (int rank = 0; rank < here.size; rank++)
        if (counts_for(here, mine, row, rank))
          expected[w][row] += value_on(mine, rank, row, w);
    }
  double *x = upload(here, rows, sizeof rows);
  colorsched_array out = (mine->seed + here.rank) % 2
                             ? colorsched_array_separate(x, mine->width > 1 ? x + MAX_IDS : NULL,
                                                         mine->width > 2 ? x + 2 * MAX_IDS : NULL)
                             : colorsched_array_strided(x, 1, MAX_IDS);
  const long before = n_collectives;
  if (in_halves) {
    CHECK(colorsched_mpi_exchange_begin(runner, COLORSCHED_OK, &out, NULL, &error));
    CHECK(colorsched_mpi_exchange_end(runner, NULL, &error));
  } else {
    CHECK(colorsched_mpi_exchange(runner, COLORSCHED_OK, &out, NULL, &error));
  }
  REQUIRE((n_collectives == before) == in_halves);
  download(here, rows, x, sizeof rows);
  REQUIRE(same_bits(rows, expected, sizeof rows));
}

void test_random_holders(world here) {
  for (int seed = 0; seed < N_SEEDS; seed++) {
    holding mine = choose_rows(here, seed);
    colorsched_sets no_elements = colorsched_sets_fixed_i32(0, 1, NULL, mine.n_rows);
    colorsched_runner_options how = colorsched_runner_defaults();
    how.width = mine.width;
    colorsched_mpi_runner *runner =
        mpi_runner(here, plan_with(&no_elements, NULL), mine.ids, how, seed / 2);
    check_info(here, &mine, described(runner));
    for (int again = 0; again < 4; again++)
      check_exchange(here, &mine, runner, again % 3);
    colorsched_mpi_runner_destroy(runner);
  }
}
