#include "cpu/cpu.h"

#include "cpu/kernels.h"
#include "support/numbers.h"

#include <fenv.h>
#include <omp.h>
#include <stdatomic.h>

enum { MAX_BATCH_ELEMENTS = 256, BATCH_VALUES = 16384, CACHE_LINE = 64 };

/* Below this many values, waking the threads takes longer than the work. */
enum { PARALLEL_VALUES = 2048 };

typedef struct cpu_run {
  cpu_operands operands;
  const cpu_team *team;
  const cpu_kernels *kernels;
  colorsched_engine engine;
  colorsched_fill_fn *fill;
  colorsched_batch_fn *update;
  void *context;
  atomic_int failure;
} cpu_run;

bool cpu_team_create(const colorsched_detail_tables *tables, int threads, pool *owner,
                     cpu_team *team) {
  int64_t size = (int64_t)colorsched_type_size(tables->type);
  int32_t arity = max32(tables->sets.max_arity, 1);
  team->threads = threads;
  team->batch_elements = max32(1, min32(MAX_BATCH_ELEMENTS, BATCH_VALUES / arity / tables->width));
  int64_t batch_entries = (int64_t)team->batch_elements * arity;
  if (tables->accumulate_engine == COLORSCHED_ENGINE_TILES)
    batch_entries = tables->tiles.max_entries;
  else if (tables->accumulate_engine == COLORSCHED_ENGINE_AUTO)
    batch_entries = 0;
  team->tile_bytes =
      divide_up(max32(tables->tiles.max_entries, tables->seam_tiles.max_entries) * size,
                CACHE_LINE) *
      CACHE_LINE;
  team->batch_bytes = divide_up(batch_entries * tables->width * size, CACHE_LINE) * CACHE_LINE;
  team->buffers = pool_array(owner, threads, team->tile_bytes + team->batch_bytes);
  return team->buffers;
}

static unsigned char *tile_buffer(const cpu_team *team) {
  return team->buffers + omp_get_thread_num() * (team->tile_bytes + team->batch_bytes);
}

static bool going_on(cpu_run *run) {
  return !atomic_load_explicit(&run->failure, memory_order_relaxed);
}

static bool succeeded(cpu_run *run, int returned) {
  if (returned)
    atomic_store_explicit(&run->failure, returned, memory_order_relaxed);
  return !returned;
}

/* The run's operands, with this thread's batch buffer as the values if a callback fills them. */
static cpu_operands own_operands(const cpu_run *run) {
  cpu_operands operands = run->operands;
  if (run->fill) {
    operands.values = colorsched_array_strided(tile_buffer(run->team) + run->team->tile_bytes,
                                               operands.tables->width, 1);
    operands.batched = true;
  }
  return operands;
}

/* Has the callback write its values from entry `*n_filled` of the batch on. */
static bool fill_batch(cpu_run *run, const cpu_operands *operands, const int32_t *elements,
                       int32_t n, int64_t *n_filled) {
  const colorsched_detail_tables *tables = operands->tables;
  int64_t n_entries = 0;
  for (int32_t i = 0; i < n; i++)
    n_entries += colorsched_detail_arity(&tables->sets, elements[i]);
  void *values = (unsigned char *)operands->values.data +
                 *n_filled * tables->width * colorsched_type_size(tables->type);
  *n_filled += n_entries;
  run->kernels->fill_identity(values, n_entries * tables->width);
  return going_on(run) &&
         succeeded(run, run->fill(run->context, elements, n, values, omp_get_thread_num()));
}

static void run_batch(cpu_run *run, const int32_t *elements, int32_t n) {
  if (run->update) {
    if (going_on(run))
      succeeded(run, run->update(run->context, elements, n, omp_get_thread_num()));
    return;
  }
  cpu_operands operands = own_operands(run);
  int64_t n_filled = 0;
  if (run->fill && !fill_batch(run, &operands, elements, n, &n_filled))
    return;
  if (run->engine == COLORSCHED_ENGINE_ATOMIC)
    run->kernels->atomic_elements(&operands, elements, n);
  else
    run->kernels->elements(&operands, elements, n);
}

static void run_groups(cpu_run *run, int32_t first, int32_t count) {
  const colorsched_detail_walk *walk = &run->operands.tables->walk;
  int32_t batch = run->team->batch_elements;
  for (int32_t step = walk->group_start[first]; step < walk->group_start[first + count]; step++)
    for (int64_t i = walk->step_start[step]; i < walk->step_start[step + 1]; i += batch)
      run_batch(run, walk->elements + i, (int32_t)min64(batch, walk->step_start[step + 1] - i));
}

static void run_colors(cpu_run *run) {
  const colorsched_detail_walk *walk = &run->operands.tables->walk;
  for (int32_t p = 0; p < walk->n_passes; p++) {
    colorsched_detail_pass pass = walk->passes[p];
    if (pass.spread == COLORSCHED_DETAIL_ELEMENTS) {
      int64_t batch = min64(run->team->batch_elements, divide_up(pass.count, run->team->threads));
#pragma omp for schedule(static)
      for (int64_t i = 0; i < pass.count; i += batch)
        run_batch(run, walk->elements + pass.first + i, (int32_t)min64(batch, pass.count - i));
    } else if (pass.spread == COLORSCHED_DETAIL_GROUPS) {
#pragma omp for schedule(guided)
      for (int32_t group = 0; group < pass.count; group++)
        run_groups(run, pass.first + group, 1);
    } else {
#pragma omp single
      run_groups(run, pass.first, pass.count);
    }
  }
}

static void run_atomic(cpu_run *run) {
  int32_t n_elements = run->operands.tables->sets.n_elements;
  int32_t batch = run->team->batch_elements;
#pragma omp for schedule(static)
  for (int64_t first = 0; first < n_elements; first += batch) {
    int32_t elements[MAX_BATCH_ELEMENTS];
    int32_t n = (int32_t)min64(batch, n_elements - first);
    run_batch(run, count_from(first, n, elements), n);
  }
}

static cpu_operands reading_scratch(const cpu_run *run) {
  cpu_operands operands = run->operands;
  operands.values = colorsched_array_strided(operands.tables->scratch, operands.tables->width, 1);
  return operands;
}

static void run_gather(const cpu_run *run, const colorsched_detail_gather *gather,
                       cpu_operands operands) {
  for (int32_t l = 0; l < gather->n_levels; l++) {
    int32_t n_slices = (int32_t)divide_up(gather->levels[l].n_rows, COLORSCHED_DETAIL_SLICE);
#pragma omp for schedule(guided)
    for (int32_t slice = 0; slice < n_slices; slice++)
      run->kernels->slice(&operands, &gather->levels[l], slice);
    operands = reading_scratch(run);
  }
}

static bool fill_tile(cpu_run *run, const cpu_operands *operands, int32_t t) {
  const colorsched_detail_tiles *tiles = &operands->tables->tiles;
  int64_t end = tiles->tiles[t].first_element + tiles->tiles[t].n_elements;
  int64_t n_filled = 0;
  for (int64_t first = tiles->tiles[t].first_element; first < end; first += MAX_BATCH_ELEMENTS) {
    int32_t numbers[MAX_BATCH_ELEMENTS];
    int32_t n = (int32_t)min64(MAX_BATCH_ELEMENTS, end - first);
    const int32_t *elements =
        tiles->elements ? tiles->elements + first : count_from(first, n, numbers);
    if (!fill_batch(run, operands, elements, n, &n_filled))
      return false;
  }
  return true;
}

static void run_tiles(cpu_run *run) {
  const colorsched_detail_tables *tables = run->operands.tables;
  cpu_operands operands = own_operands(run);
#pragma omp for schedule(guided)
  for (int32_t t = 0; t < tables->tiles.n_tiles; t++)
    if (!run->fill || fill_tile(run, &operands, t))
      run->kernels->tile(&operands, &tables->tiles, t, tile_buffer(run->team));
  if (!going_on(run)) /* after the loop's barrier, so all threads agree */
    return;
  operands = reading_scratch(run);
#pragma omp for schedule(guided)
  for (int32_t t = 0; t < tables->seam_tiles.n_tiles; t++)
    run->kernels->tile(&operands, &tables->seam_tiles, t, tile_buffer(run->team));
  run_gather(run, &tables->seams, operands);
}

static void run_engine(cpu_run *run) {
  const colorsched_detail_tables *tables = run->operands.tables;
  if (run->engine == COLORSCHED_ENGINE_TILES) {
    run_tiles(run);
  } else if (run->engine == COLORSCHED_ENGINE_GATHER && tables->sets.boxes.dims) {
#pragma omp for schedule(guided)
    for (int32_t panel = 0; panel < tables->panels.n_panels; panel++)
      run->kernels->panel(&run->operands, panel);
  } else if (run->engine == COLORSCHED_ENGINE_GATHER) {
    run_gather(run, &tables->gather, run->operands);
  } else {
    if (tables->replace && !run->update) {
#pragma omp for schedule(static)
      for (int32_t i = 0; i < tables->n_touched; i++)
        run->kernels->reset_row(&run->operands, tables->touched[i]);
    }
    if (run->engine == COLORSCHED_ENGINE_ATOMIC)
      run_atomic(run);
    else
      run_colors(run);
  }
}

static int run_on_team(cpu_run *run) {
  const colorsched_detail_tables *tables = run->operands.tables;
  run->kernels = cpu_kernels_for(tables->type, tables->op);
  /* A callback's elements may be heavy, however few. */
  bool parallel =
      run->fill || run->update || tables->sets.n_entries >= PARALLEL_VALUES / tables->width;
#pragma omp parallel num_threads(run->team->threads) if (parallel)
  {
    /* A caller's flush-to-zero or rounding mode would reach only some of the threads. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    run_engine(run);
    fesetenv(&callers);
  }
  return atomic_load(&run->failure);
}

void cpu_scatter(const colorsched_detail_tables *tables, const cpu_team *team,
                 const colorsched_array *values, const colorsched_array *out) {
  run_on_team(&(cpu_run){.operands = {.tables = tables, .values = *values, .out = *out},
                         .team = team,
                         .engine = tables->scatter_engine});
}

int cpu_accumulate(const colorsched_detail_tables *tables, const cpu_team *team,
                   colorsched_fill_fn *fill, void *context, const colorsched_array *out) {
  return run_on_team(&(cpu_run){.operands = {.tables = tables, .out = *out},
                                .team = team,
                                .engine = tables->accumulate_engine,
                                .fill = fill,
                                .context = context});
}

int cpu_for_each(const colorsched_detail_tables *tables, const cpu_team *team,
                 colorsched_batch_fn *update, void *context) {
  return run_on_team(&(cpu_run){.operands = {.tables = tables},
                                .team = team,
                                .engine = COLORSCHED_ENGINE_COLORS,
                                .update = update,
                                .context = context});
}
