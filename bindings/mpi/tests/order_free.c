/* Order-free scatters and reductions, on seeded partitions of seeded problems. Each rank makes the
 * whole problem, and its judge is the call of one process on the CPU. */
#include "harness.h"

/* Ranks that share a GPU take turns at every wait, which is slow. */
enum { CPU_SEEDS = 210, GPU_SEEDS = 10, N_CALLS = 2 };
enum { N_ROWS = 61, N_ELEMENTS = 120, ARITY = 3, MAX_WIDTH = 9 };
enum { N_ENTRIES = N_ELEMENTS * ARITY, N_SCALARS = N_ROWS * MAX_WIDTH };

typedef struct problem {
  world here;
  uint64_t seed;
  colorsched_order_free_options how; /* for the CPU */
  size_t row_bytes;
  colorsched_mpi_rows *rows;
  int32_t n_rows;
  int32_t global[N_ROWS]; /* of each of this rank's rows */
  int32_t local[N_ROWS];  /* the other way */
} problem;

/* Each rank has its own density, from none of the rows to all. One that none draws goes to a rank
 * of the seed's choice. */
static unsigned holders_of(const problem *p, int32_t row) {
  unsigned holders = 0;
  for (int rank = 0; rank < p->here.size; rank++)
    holders |= (unsigned)(mix(p->seed, rank, row) % 4 < mix(p->seed, rank, -1) % 5) << rank;
  return holders ? holders : 1U << mix(p->seed, -1, -1) % p->here.size;
}

static bool is_shared(const problem *p, int32_t row) {
  return __builtin_popcount(holders_of(p, row)) > 1;
}

static bool owns(const problem *p, int32_t row) {
  return __builtin_ctz(holders_of(p, row)) == p->here.rank;
}

/* They ascend, as the positions of one process do. */
static int64_t id_of(int32_t row) { return sparse_id(N_ROWS - 1 - row); }

/* The kinds are: alike, over all exponents, tiny, huge, zeros and ties, and not finite. */
static double hard_real(uint64_t kind, uint64_t bits, bool is_f32) {
  const double special[] = {-0.0, -0.0, 0, 1, -1, INFINITY, -INFINITY, NAN};
  const int top = is_f32 ? 127 : 1023;
  const int bottom = is_f32 ? -149 : -1074;
  const double fraction = ((double)(bits >> 11) - 0x1p52) * 0x1p-52;
  const double of_kind[] = {rough_real(bits),
                            ldexp(fraction, bottom + (int)(bits % (top - bottom))),
                            ldexp(fraction, bottom + (int)(bits % 30)),
                            ldexp(fraction, top),
                            special[bits % (kind & 64 ? 2 : 5)],
                            bits % 5 ? fraction : special[bits / 5 % 8]};
  return of_kind[kind % 6];
}

static void fill_row(const problem *p, uint64_t kind, uint64_t seed, void *array, int32_t row) {
  for (int64_t w = 0, at = row * p->how.width; w < p->how.width; w++, at++) {
    const uint64_t bits = mix(seed, w, 0);
    if (p->how.type == COLORSCHED_F64)
      ((double *)array)[at] = hard_real(kind, bits, false);
    else if (p->how.type == COLORSCHED_F32)
      ((float *)array)[at] = (float)hard_real(kind, bits, true);
    else
      memcpy((char *)array + at * colorsched_type_size(p->how.type), &bits,
             colorsched_type_size(p->how.type));
  }
}

/* Fills all rows, and returns this rank's on its device. Those that it does not own hold junk. */
static void *fill_rows(const problem *p, uint64_t kind, bool varies, uint64_t seed, void *all,
                       void *mine) {
  for (int32_t row = 0; row < N_ROWS; row++)
    fill_row(p, varies ? mix(kind, row, 0) : kind, mix(seed, row, 1), all, row);
  for (int32_t row = 0; row < p->n_rows; row++)
    if (owns(p, p->global[row]))
      memcpy((char *)mine + row * p->row_bytes, (char *)all + p->global[row] * p->row_bytes,
             p->row_bytes);
    else
      fill_row(p, row, mix(seed, row, 2), mine, row);
  return upload(p->here, mine, p->n_rows * p->row_bytes);
}

/* A NaN's payload aside. */
static bool same_scalar(colorsched_type type, const void *a, const void *b) {
  return same_bits(a, b, colorsched_type_size(type)) ||
         (type == COLORSCHED_F64 && isnan(*(const double *)a) && isnan(*(const double *)b)) ||
         (type == COLORSCHED_F32 && isnan(*(const float *)a) && isnan(*(const float *)b));
}

typedef struct entries {
  int32_t n_elements;
  int32_t *indices;
  void *values;
} entries;

static entries no_entries(void) {
  return (entries){0, zeros(N_ENTRIES, sizeof(int32_t)),
                   zeros(N_ENTRIES, sizeof(double[MAX_WIDTH]))};
}

/* The element's rank skips the rows that it lacks. No rank lists the rows past a drawn limit. */
static void add_element(const problem *p, uint64_t seed, int32_t element, entries *all,
                        entries *mine) {
  const int rank = (int)(mix(seed, element, 3) %
                         (1 + mix(seed, 0, 4) % (2 * (uint64_t)p->here.size)) % p->here.size);
  for (int corner = 0; corner < ARITY; corner++) {
    const uint64_t bits = mix(seed, element, 10 + corner);
    const int32_t row = (int32_t)(bits % (1 + mix(seed, 0, 5) % N_ROWS));
    const bool is_held = holders_of(p, row) >> rank & 1;
    all->indices[ARITY * element + corner] = is_held ? row : -1;
    fill_row(p, mix(seed, row, 0), bits, all->values, ARITY * element + corner);
    if (rank != p->here.rank)
      continue;
    mine->indices[ARITY * mine->n_elements + corner] = is_held ? p->local[row] : -1;
    fill_row(p, mix(seed, row, 0), bits, mine->values, ARITY * mine->n_elements + corner);
  }
  all->n_elements++;
  mine->n_elements += rank == p->here.rank;
}

static void scatter_alone(const problem *p, entries all, void *out) {
  colorsched_sets sets = colorsched_sets_fixed_i32(all.n_elements, ARITY, all.indices, N_ROWS);
  size_t bytes;
  CHECK(colorsched_order_free_workspace(&sets, &p->how, &bytes, &error));
  void *workspace = zeros(1, bytes);
  CHECK(colorsched_order_free_scatter(&sets, &p->how, all.values, out, workspace, bytes, NULL,
                                      &error));
}

static void scatter_together(const problem *p, entries mine, void *out) {
  const size_t n = (size_t)ARITY * mine.n_elements;
  void *indices = n ? upload(p->here, mine.indices, n * sizeof(int32_t)) : NULL;
  void *values = n ? upload(p->here, mine.values, n * p->row_bytes) : NULL;
  colorsched_sets sets = colorsched_sets_fixed_i32(mine.n_elements, ARITY, indices, p->n_rows);
  sets.device = p->here.device;
  CHECK(colorsched_mpi_order_free_scatter(p->rows, &sets, values, p->n_rows ? out : NULL, NULL,
                                          &error));
  CHECK(colorsched_device_synchronize(p->here.device, NULL, &error));
  colorsched_device_free(p->here.device, indices);
  colorsched_device_free(p->here.device, values);
}

static bool has_reals(const problem *p) {
  return p->how.type == COLORSCHED_F64 || p->how.type == COLORSCHED_F32;
}

static void check_scatter(const problem *p, uint64_t seed) {
  entries all = no_entries();
  entries mine = no_entries();
  for (int32_t i = 0; i < N_ELEMENTS; i++)
    add_element(p, seed, i * 49 % N_ELEMENTS, &all, &mine);
  bool is_listed[N_ROWS] = {0};
  for (int32_t i = 0; i < N_ENTRIES; i++)
    if (all.indices[i] >= 0)
      is_listed[all.indices[i]] = true;

  char *expected = zeros(N_SCALARS, sizeof(double));
  char *before = zeros(N_SCALARS, sizeof(double));
  char *after = zeros(N_SCALARS, sizeof(double));
  void *identity = zeros(1, sizeof(double));
  CHECK(colorsched_op_identity(p->how.op, p->how.type, identity, &error));
  void *out = fill_rows(p, seed + seed % 2, true, seed, expected, before);
  scatter_alone(p, all, expected);
  scatter_together(p, mine, out);
  download(p->here, after, out, p->n_rows * p->row_bytes);

  const bool is_real_sum = has_reals(p) && p->how.op == COLORSCHED_ADD;
  for (size_t at = 0; at < p->n_rows * p->row_bytes; at += colorsched_type_size(p->how.type)) {
    const int32_t row = p->global[at / p->row_bytes];
    const void *right = expected + row * p->row_bytes + at % p->row_bytes;
    if (p->how.replace && !is_listed[row] && is_shared(p, row))
      right = is_real_sum ? before + at : identity;
    REQUIRE(same_scalar(p->how.type, after + at, right));
  }
}

static void check_reductions(const problem *p, uint64_t seed) {
  void *all_x = zeros(N_SCALARS, sizeof(double));
  void *all_y = zeros(N_SCALARS, sizeof(double));
  void *mine = zeros(N_SCALARS, sizeof(double));
  void *found = zeros(1, sizeof(double));
  void *expected = zeros(1, sizeof(double));
  void *x = fill_rows(p, seed, false, seed, all_x, mine);
  void *y = fill_rows(p, 0, false, seed + 1, all_y, mine);
  const int64_t n = N_ROWS * p->how.width;
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.type = p->how.type;

  const long before = n_collectives;
  CHECK(
      colorsched_mpi_dot(p->rows, p->n_rows ? x : NULL, p->n_rows ? y : NULL, found, NULL, &error));
  CHECK(colorsched_dot(&how, n, all_x, all_y, expected, NULL, NULL, &error));
  REQUIRE(same_scalar(how.type, found, expected) && n_collectives == before + 1);
  for (int op = COLORSCHED_ADD; op <= COLORSCHED_MAX; op++) {
    int64_t id = -1;
    int64_t place = -1;
    how.op = (colorsched_op)op;
    const bool is_sum = op == COLORSCHED_ADD;
    CHECK(colorsched_mpi_reduce(p->rows, how.op, x, found, is_sum ? NULL : &id, NULL, &error));
    CHECK(colorsched_reduce(&how, n, all_x, expected, is_sum ? NULL : &place, NULL, NULL, &error));
    REQUIRE(same_scalar(how.type, found, expected));
    REQUIRE(is_sum || id == id_of((int32_t)(place / p->how.width)));
  }
  colorsched_device_free(p->here.device, x);
  colorsched_device_free(p->here.device, y);
}

/* The first seeds are all that a GPU gets, so those have each kind of sum. */
static colorsched_order_free_options options_for(int seed) {
  const int64_t widths[] = {1, 3, 2, MAX_WIDTH, 4};
  const bool is_real_sum = seed % 10 < 8;
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.type = (colorsched_type)(is_real_sum ? seed % 2 : (int)(mix(seed, 0, 6) % 4));
  how.op = (colorsched_op)(is_real_sum ? COLORSCHED_ADD : mix(seed, 0, 7) % 3);
  how.replace = is_real_sum ? seed / 2 % 2 : seed % 2;
  how.width = widths[(seed + seed / 10) % 5];
  return how;
}

/* Each rank numbers its rows in another order, and keeps some of the unshared ones private. */
static void check_problem(world here, int seed) {
  if ((seed + here.rank) % 7 == 6)
    here.device = COLORSCHED_CPU; /* among ranks with a GPU */
  problem p = {.here = here, .seed = seed, .how = options_for(seed)};
  p.row_bytes = p.how.width * colorsched_type_size(p.how.type);
  int64_t ids[N_ROWS];
  for (int32_t i = 0; i < N_ROWS; i++) {
    const int32_t row = i * (here.rank + 2) % N_ROWS;
    if (!(holders_of(&p, row) >> here.rank & 1))
      continue;
    ids[p.n_rows] = is_shared(&p, row) || row % 2 ? id_of(row) : -1 - id_of(row);
    p.local[row] = p.n_rows;
    p.global[p.n_rows++] = row;
  }
  colorsched_order_free_options how = p.how;
  how.device = here.device;
  colorsched_mpi_options options = colorsched_mpi_options_defaults();
  options.cuda_aware = here.device == COLORSCHED_CPU && seed % 3 == 0;
  options.private_rows = 1;
  CHECK(colorsched_mpi_rows_create(here.comm, p.n_rows, ids, &how, &options, &p.rows, &error));
  for (int32_t row = 0; row < p.n_rows; row++)
    REQUIRE(colorsched_mpi_rows_owners(p.rows)[row] ==
            __builtin_ctz(holders_of(&p, p.global[row])));
  for (int call = 0; call < N_CALLS; call++) {
    check_scatter(&p, mix(seed, call, 8));
    if (has_reals(&p))
      check_reductions(&p, mix(seed, call, 9));
  }
  colorsched_mpi_rows_destroy(p.rows);
}

static void check_no_rows(world here) {
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.device = here.device;
  colorsched_mpi_rows *rows;
  double least;
  int64_t position;
  CHECK(colorsched_mpi_rows_create(here.comm, 0, NULL, &how, NULL, &rows, &error));
  CHECK(colorsched_mpi_reduce(rows, COLORSCHED_MIN, NULL, &least, &position, NULL, &error));
  REQUIRE(least == INFINITY && position == -1);
  colorsched_mpi_rows_destroy(rows);
}

void test_order_free(world here) {
  for (int seed = 0; seed < (here.device == COLORSCHED_CPU ? CPU_SEEDS : GPU_SEEDS); seed++)
    check_problem(here, seed);
  check_no_rows(here);
}
