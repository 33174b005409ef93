/* One order-free scatter in many layouts. */
#include "support/order_free_case.h"
#include "support/suite.h"

#include <stdlib.h>

/* Indices have the first four layouts and the last two. Values have all but those two. */
typedef enum layout {
  BY_ELEMENTS,
  BY_CORNERS,
  BY_ELEMENTS_PADDED,
  BY_CORNERS_PADDED,
  BY_COMPONENTS,
  BACKWARDS,
  FLAT,
  MIXED
} layout;

typedef struct problem {
  int64_t n;
  int64_t arity;
  sample listed; /* only its rows and their counts */
  colorsched_type index_type;
  colorsched_order_free_options how;
} problem;

typedef struct strides {
  int64_t element;
  int64_t corner;
  int64_t component;
  int64_t first;
} strides;

static strides strides_of(const problem *p, layout kind, int64_t width) {
  switch (kind) {
  case BY_CORNERS:
    return (strides){width, p->n * width, 1, 0};
  case BY_ELEMENTS_PADDED:
    return (strides){(p->arity + 1) * width, width, 1, 0};
  case BY_CORNERS_PADDED:
    return (strides){width, (p->n + 1) * width, 1, 0};
  case BY_COMPONENTS:
    return (strides){1, p->n, p->n * p->arity, 0};
  case BACKWARDS:
    return (strides){-width, -p->n * width, 1, (p->n * p->arity - 1) * width};
  default:
    return (strides){p->arity * width, width, 1, 0};
  }
}

/* On the device, and no longer than it must be. Items of `size` bytes lie `from_size` apart in
 * `packed`. Padding would be a bad index, and a value that shows. */
static char *laid_out(const problem *p, strides by, int64_t width, size_t size, const void *packed,
                      size_t from_size) {
  int64_t last = (p->n - 1) * by.element + (p->arity - 1) * by.corner;
  size_t bytes = ((last < 0 ? by.first : last) + (width - 1) * by.component + 1) * size;
  char *here = malloc(bytes);
  if (!here)
    abort();
  memset(here, 0x7e, bytes);
  for (int64_t i = 0; i < p->n * p->arity * width; i++) {
    int64_t at = by.first + i / width / p->arity * by.element + i / width % p->arity * by.corner +
                 i % width * by.component;
    memcpy(here + at * size, (const char *)packed + i * from_size, size);
  }
  char *there = placed_copy(here, bytes, p->how.device);
  free(here);
  return there;
}

/* From 1. Each odd element is empty, and element 2 e has the corners of element e. */
static void *mixed_offsets(const problem *p) {
  int64_t *wide = malloc((2 * p->n + 1) * sizeof *wide);
  if (!wide)
    abort();
  for (int64_t e = 0; e <= 2 * p->n; e++)
    wide[e] = 1 + (e + 1) / 2 * p->arity;
  problem line = {.n = 2 * p->n + 1, .arity = 1, .how = p->how};
  void *there = laid_out(&line, strides_of(&line, FLAT, 1), 1, colorsched_type_size(p->index_type),
                         wide, sizeof *wide);
  free(wide);
  return there;
}

/* Leaves the result in `out`, on the host. */
static colorsched_error scatter_in(const problem *p, const scatter_case *c, layout of_indices,
                                   layout of_values, void *out) {
  colorsched_device device = p->how.device;
  strides by = strides_of(p, of_indices, 1);
  colorsched_sets sets = colorsched_sets_fixed_i32(p->n, p->arity, NULL, p->listed.sets.n_rows);
  sets.device = device;
  sets.index_type = sets.offset_type = p->index_type;
  sets.indices =
      laid_out(p, by, 1, colorsched_type_size(p->index_type), p->listed.row, sizeof(int64_t));
  if (of_indices == FLAT) {
    sets.n_elements *= p->arity;
    sets.arity = 1;
  } else if (of_indices == MIXED) {
    sets.n_elements *= 2;
    sets.arity = 0;
    sets.offsets = mixed_offsets(p);
  } else {
    sets.element_stride = by.element;
    sets.corner_stride = by.corner;
  }
  size_t size = colorsched_type_size(p->how.type);
  by = strides_of(p, of_values, p->how.width);
  char *values = laid_out(p, by, p->how.width, size, c->values, size);
  colorsched_array from =
      colorsched_array_strided(values + by.first * size, by.corner, by.component);
  from.element_stride = of_indices < FLAT ? by.element : 0;
  colorsched_array to =
      colorsched_array_strided(placed_copy(c->before, c->out_bytes, device), 0, 0);
  size_t bytes;
  ASSERT_OK(colorsched_order_free_workspace(&sets, &p->how, &bytes, &error));
  void *workspace = dirty_workspace(bytes, device);
  colorsched_error found = {.status = COLORSCHED_OK};
  colorsched_order_free_scatter_strided(&sets, &p->how, &from, &to, workspace, bytes, NULL, &found);
  ASSERT_OK(colorsched_device_copy(device, out, to.data, c->out_bytes, NULL, &error));
  colorsched_device_free(device, values);
  colorsched_device_free(device, to.data);
  colorsched_device_free(device, workspace);
  free_placed_sets(&sets);
  return found;
}

/* `bad` is the first bad entry, or -1. */
static void assert_all_give(const problem *p, const scatter_case *c, const void *expected,
                            int64_t bad) {
  static const layout index_layouts[] = {BY_ELEMENTS,       BY_CORNERS, BY_ELEMENTS_PADDED,
                                         BY_CORNERS_PADDED, FLAT,       MIXED};
  void *out = placed_copy(c->before, c->out_bytes, COLORSCHED_CPU);
  for (size_t i = 0; i < sizeof index_layouts / sizeof *index_layouts; i++) {
    layout of_indices = index_layouts[i];
    for (int of_values = 0; of_values < (of_indices < FLAT ? FLAT : 1); of_values++) {
      colorsched_error found = scatter_in(p, c, of_indices, (layout)of_values, out);
      ck_assert_msg(!memcmp(out, expected, c->out_bytes), "layouts %d, %d", of_indices, of_values);
      ck_assert_int_eq(found.status, bad < 0 ? COLORSCHED_OK : COLORSCHED_ERROR_INVALID);
      if (bad < 0)
        continue;
      int64_t arity = of_indices == FLAT ? 1 : p->arity;
      char words[80];
      snprintf(words, sizeof words, "element %d lists -5 at corner %d,",
               (int)(bad / arity * (of_indices == MIXED ? 2 : 1)), (int)(bad % arity));
      ck_assert_msg(strstr(found.message, words), "\"%s\" lacks \"%s\"", found.message, words);
    }
  }
  colorsched_device_free(COLORSCHED_CPU, out);
}

void assert_order_free_layouts(colorsched_device device, uint64_t seed) {
  static const int64_t shapes[][2] = {{701, 27}, {3001, 4}, {3, 1100}, {64, 64},
                                      {1, 300},  {2500, 1}, {33, 2}};
  problem p = {.n = shapes[seed % 7][0], .arity = shapes[seed % 7][1]};
  colorsched_runner_options drawn = random_runner_options(seed);
  if (seed % 3) { /* sums of reals have the most kernels */
    drawn.type = seed % 3 == 1 ? COLORSCHED_F64 : COLORSCHED_F32;
    drawn.op = COLORSCHED_ADD;
  }
  drawn.width = (const int64_t[]){1, 3, 1, 8}[seed % 4];
  drawn.device = device;
  p.how = with_no_plan(drawn);
  p.index_type = random_below(&seed, 2) ? COLORSCHED_I32 : COLORSCHED_I64;
  int64_t n_entries = p.listed.n_entries = p.n * p.arity;
  int64_t n_rows = p.listed.sets.n_rows = 1 + random_below(&seed, 4 << random_below(&seed, 12));
  int64_t *rows = p.listed.row = malloc(n_entries * sizeof *rows);
  if (!rows)
    abort();
  for (int64_t i = 0; i < n_entries; i++)
    rows[i] = random_below(&seed, n_rows + 1) - 1;

  if (random_below(&seed, 3))
    keep_sort(&p.how, device, n_entries, n_rows);

  scatter_case rough = scatter_case_make(&p.listed, drawn, false, seed);
  problem on_cpu = p;
  on_cpu.how.device = COLORSCHED_CPU;
  ck_assert(!scatter_in(&on_cpu, &rough, FLAT, BY_ELEMENTS, rough.serial).status);
  assert_all_give(&p, &rough, rough.serial, -1);
  scatter_case_free(&rough);

  /* Corner by corner, the last element's fault comes first. The other values are still added. */
  int64_t bad = random_below(&seed, n_entries - (p.n > 1 ? p.arity : 0));
  int64_t later = p.n > 1 ? n_entries - p.arity : bad;
  rows[later] = -6;
  rows[bad] = -5;
  scatter_case exact = scatter_case_make(&p.listed, drawn, true, seed);
  assert_all_give(&p, &exact, exact.serial, bad);
  scatter_case_free(&exact);
  colorsched_device_free(device, p.how.kept_sort);
  free(rows);
}
