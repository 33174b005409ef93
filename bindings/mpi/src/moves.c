/* Moving shared rows between the caller's array and the buffers. Each move is a scatter of
 * one-entry elements, so the CPU and the GPU take the same code and give the same bits. */
#include "runner.h"

/* Makes a runner that writes value i to row targets[i], unless that is -1. */
static colorsched_status make_move(colorsched_runner_options how, const int32_t *targets,
                                   int32_t n_values, int32_t n_rows, colorsched_engine engine,
                                   colorsched_runner **move, colorsched_error *error) {
  colorsched_sets sets = colorsched_sets_fixed_i32(n_values, 1, targets, n_rows);
  colorsched_plan_options options = colorsched_plan_options_defaults();
  options.method = engine == COLORSCHED_ENGINE_COLORS ? COLORSCHED_ORDERED : COLORSCHED_GREEDY;
  options.threads = how.threads;
  how.engine = engine;
  how.replace = 1;
  how.caller_scratch = 0; /* the caller sees only the local runner */
  how.bounded = 0;        /* check_exact answers for that */
  how.uses = COLORSCHED_USE_SCATTER;
  return colorsched_runner_create_from_sets(&sets, &options, &how, move, error);
}

static colorsched_status make_buffer(colorsched_mpi_runner *runner, int64_t n_rows, buffer *made,
                                     colorsched_error *error) {
  TRY(device_array_create(&runner->how, n_rows * row_bytes(runner), &made->on_device, error));
  made->for_mpi = runner->options.cuda_aware ? made->on_device.data
                                             : pool_array(&runner->host, n_rows, row_bytes(runner));
  return made->for_mpi ? COLORSCHED_OK : FAIL_MEMORY(error, "the shared rows");
}

static colorsched_status make_identities(colorsched_mpi_runner *runner, int32_t n_rows, pool *work,
                                         colorsched_error *error) {
  size_t size = colorsched_type_size(runner->how.type);
  size_t bytes = n_rows * row_bytes(runner);
  char *filled = pool_array(work, n_rows, row_bytes(runner));
  if (!filled)
    return FAIL_MEMORY(error, "the shared rows");
  for (size_t at = 0; at < bytes; at += size)
    TRY(colorsched_op_identity(runner->how.op, runner->how.type, filled + at, error));
  TRY(device_array_create(&runner->how, bytes, &runner->identities, error));
  return colorsched_device_copy(runner->how.device, runner->identities.data, filled, bytes, NULL,
                                error);
}

colorsched_status build_moves(colorsched_mpi_runner *runner, holdings shared, const int32_t *place,
                              pool *work, colorsched_error *error) {
  const colorsched_runner_options how = runner->how;
  const int32_t n_rows = runner->n_rows;
  const int32_t n_shared = (int32_t)runner->info.shared_rows;
  int32_t *merged = pool_array(work, shared.n, sizeof *merged);
  int32_t *reset = pool_array(work, n_shared, sizeof *reset);
  if (!merged || !reset)
    return FAIL_MEMORY(error, "the shared rows");
  int32_t n_reset = 0;
  for (int32_t row = 0; row < n_rows; row++)
    if (place[row] >= 0 && (how.replace || runner->info.owners[row] != runner->rank))
      reset[n_reset++] = row;
  for (int32_t i = 0; i < shared.n; i++)
    merged[i] = shared.items[i].row;

  /* Gathering visits only the rows that are written. Colors of an ordered plan keep rank order. */
  TRY(make_move(how, reset, n_reset, n_rows, COLORSCHED_ENGINE_GATHER, &runner->reset, error));
  TRY(make_move(how, place, n_rows, n_shared, COLORSCHED_ENGINE_GATHER, &runner->pack, error));
  TRY(make_move(how, merged, shared.n, n_rows, COLORSCHED_ENGINE_COLORS, &runner->merge, error));
  TRY(make_identities(runner, n_reset, work, error));
  TRY(make_buffer(runner, n_shared, &runner->outbox, error));
  return make_buffer(runner, shared.n, &runner->inbox, error);
}

void free_moves(colorsched_mpi_runner *runner) {
  colorsched_runner_destroy(runner->reset);
  colorsched_runner_destroy(runner->pack);
  colorsched_runner_destroy(runner->merge);
  device_array_free(&runner->how, runner->identities);
  device_array_free(&runner->how, runner->outbox.on_device);
  device_array_free(&runner->how, runner->inbox.on_device);
}
