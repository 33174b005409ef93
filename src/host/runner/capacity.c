/* Runners with a capacity. Their builders size everything by bounds, in memory that is reserved
 * once. To learn how much, they first go through the worst sets with a queue that only counts. */
#include "plan/digest.h"
#include "runner/replanner.h"
#include "support/numbers.h"

#include <stdlib.h>

/* For the few arrays that do not grow with the sets. */
enum { SPARE_BYTES = 1 << 16 };

static colorsched_status check_within(int64_t count, int64_t most, const char *what,
                                      const char *name, colorsched_error *error) {
  if (count > most)
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "the sets have %lld %s, but the runner's `%s` is %lld", (long long)count, what,
                name, (long long)most);
  return COLORSCHED_OK;
}

colorsched_status check_replanned_sets(const colorsched_runner *runner, const colorsched_sets *sets,
                                       colorsched_error *error) {
  if (sets->grid_dims)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a runner with a capacity needs listed rows, not boxes");
  if (sets->device != runner->options.device)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "the sets must lie on the runner's device, and say so in their `device`");
  return COLORSCHED_OK;
}

colorsched_status check_capacity(const colorsched_sets *sets, sets_limits most,
                                 colorsched_error *error) {
  TRY(check_within(sets->n_elements, most.elements, "elements", "max_elements", error));
  TRY(check_within(sets->n_rows, most.rows, "rows", "max_rows", error));
  if (sets->offsets)
    return sets->indices || !most.entries || !sets->n_elements ? COLORSCHED_OK
                                                               : FAIL_NULL(error, "indices");
  TRY(check_within(sets->arity, most.arity, "entries in an element", "max_arity", error));
  return check_within(sets->n_elements * sets->arity, most.entries, "entries", "max_entries",
                      error);
}

static colorsched_status choose_capacity(const colorsched_runner *runner,
                                         const colorsched_sets *sets, sets_limits *most,
                                         colorsched_error *error) {
  const colorsched_runner_options *options = &runner->options;
  queue to = queue_open((allocator){.device = runner->memory.device}, sets->stream, 1, 0, error);
  *most = measure_sets(&to, sets);
  TRY(queue_close(&to));
  most->is_mixed = true;
  most->elements = (int32_t)options->max_elements;
  most->rows = options->max_rows ? (int32_t)options->max_rows : most->rows;
  most->arity = options->max_arity ? (int32_t)options->max_arity : most->arity;
  int64_t entries = options->max_elements * most->arity;
  if (options->max_entries)
    entries = min64(entries, options->max_entries);
  if (entries > COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "`max_elements` times the arity is %lld, past the limit of %d", (long long)entries,
                COLORSCHED_MAX_COUNT);
  most->entries = (int32_t)entries;
  return check_capacity(sets, *most, error);
}

static queue open_replan(const colorsched_runner *runner, void *stream, colorsched_error *error) {
  const replanner *own = runner->replans;
  int threads = min32(own->planning.threads, COLORSCHED_MAX_THREADS);
  return (queue){.device = runner->memory.device,
                 .stream = stream,
                 .threads = threads ? threads : runner->info.threads,
                 .error = error,
                 .work = own->work,
                 .tables = &runner->tables->on_device,
                 .uses_bounds = true};
}

static void close_replan(replanner *own, queue *to) {
  arena_release(&to->work, (arena_mark){0});
  own->work = to->work;
  pool_free(&to->scratch);
}

static void read_anew(colorsched_runner *runner, queue *to, const colorsched_sets *sets,
                      sets_limits most, table_source *source) {
  replanner *own = runner->replans;
  cache_clear(runner->tables, own->first_table);
  source_on_device(source, to, read_device_sets(to, sets, most, own->fault), &own->planning);
  runner->plan = source->plan;
}

/* Sets that are never read. */
static colorsched_sets sets_like(sets_limits most) {
  static const int32_t unread;
  return most.is_mixed ? colorsched_sets_mixed_i32(most.elements, &unread, &unread, most.rows)
                       : colorsched_sets_fixed_i32(most.elements, most.arity, &unread, most.rows);
}

/* The fullest sets choose the engines. But fewer entries can make the rows sparse, fewer rows can
 * make them or only their granules dense, and the tiles of single rows are larger. */
static colorsched_status count_worst_cases(colorsched_runner *runner, colorsched_error *error) {
  replanner *own = runner->replans;
  sets_limits full = own->most;
  sets_limits worst[] = {
      full,
      full,
      full,
      full,
      {min32(full.elements, full.entries), full.entries, min32(full.arity, 1), full.rows, false}};
  int64_t dense_rows = most_dense_rows(full.entries);
  int64_t granule = min64(max64(own->planning.granule, 1), INT32_MAX / dense_rows + 1);
  worst[1].rows = (int32_t)min64(full.rows, dense_rows);
  worst[2].rows = (int32_t)min64(full.rows, granule * dense_rows);
  for (int i = 2; i <= 3; i++)
    worst[i].entries = min32(full.entries, most_sparse_entries(worst[i].rows));
  queue to = open_replan(runner, NULL, error);
  to.only_counts = true;
  for (size_t i = 0; i < sizeof worst / sizeof *worst && !to.status; i++) {
    table_source source = {0};
    colorsched_sets sets = sets_like(worst[i]);
    arena_release(&to.work, (arena_mark){0});
    read_anew(runner, &to, &sets, worst[i], &source);
    if (!i && !to.status) {
      to.status = check_family(runner, error);
      choose_engines(runner, &to, &source);
    }
    prepare_calls(runner, &to, &source);
  }
  close_replan(own, &to);
  return to.status;
}

static int64_t reserve(arena *for_all) {
  for_all->top = (arena_mark){0};
  for_all->least_block = for_all->most + for_all->most / 32 + SPARE_BYTES;
  return (int64_t)for_all->least_block;
}

static uint64_t shape_of(const table_source *source) {
  const plan_outline *plan = &source->plan;
  const int64_t counts[] = {
      source->there.sets.n_elements, plan->n_entries, plan->max_arity,
      plan->n_caller_rows,           plan->mixed,     plan->max_arity <= 1 && source->there.points};
  return digest_bytes((const unsigned char *)counts, sizeof counts, 0) | 1;
}

colorsched_status plan_again(colorsched_runner *runner, const colorsched_sets *sets, void *stream,
                             colorsched_on_bad_index reaction, colorsched_error *error) {
  replanner *own = runner->replans;
  queue to = open_replan(runner, stream, error);
  table_source source = {0};
  read_anew(runner, &to, sets, own->most, &source);
  prepare_calls(runner, &to, &source);
  uint64_t shape = shape_of(&source);
  own->replays_may_differ |= own->was_captured && shape != own->stamp.shape;
  own->stamp = (table_stamp){shape, own->stamp.serial + 1};
  stamp_task task = {own->held_stamp, own->stamp,
                     reaction == COLORSCHED_ON_BAD_ASSERT ? own->fault : NULL};
  enqueue_put_stamp(&to, &task, 1);
  if (reaction == COLORSCHED_ON_BAD_FAIL)
    report_fault(&to, own->fault);
  close_replan(own, &to);
  return to.status;
}

colorsched_status begin_replans(colorsched_runner *runner, const colorsched_sets *sets,
                                const colorsched_plan_options *planning, colorsched_error *error) {
  replanner *own = runner->replans = calloc(1, sizeof *own);
  if (!own)
    return FAIL_MEMORY(error, "the runner");
  arena *tables = &runner->tables->on_device;
  own->planning = *planning;
  own->work.memory = runner->memory;
  own->work.keeps_blocks = tables->keeps_blocks = true;
  TRY(check_replanned_sets(runner, sets, error));
  TRY(choose_capacity(runner, sets, &own->most, error));
  TRY(count_worst_cases(runner, error));
  for (int kind = 0; kind < N_CALL_KINDS; kind++) {
    served_call *served = &runner->calls[kind];
    own->waits |= builder_waits(served->engine);
    if (served->engine == &tiles_engine) /* smaller tiles can add a level to its gather */
      served->n_partials += own->most.entries / 16 + 64;
    served->prepared.call.sets.max_arity = own->most.arity;
  }
  size_scratch(runner);
  runner->info.table_bytes = reserve(tables) + reserve(&own->work);
  queue to = open_replan(runner, sets->stream, error);
  enqueue_clear(&to, KEEP(&to, own->fault, 1), sizeof *own->fault);
  KEEP(&to, own->held_stamp, 1);
  own->first_table = tables->top;
  TRY(to.status);
  return plan_again(runner, sets, sets->stream, COLORSCHED_ON_BAD_FAIL, error);
}

void end_replans(replanner *own) {
  if (own)
    arena_free(&own->work);
  free(own);
}
