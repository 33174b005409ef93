#include "order_free.h"
#include "result.h"
#include "staging.h"

#include <inttypes.h>
#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct run_state {
  staging staged;
  void *values;
  colorsched_runner *runner;
  result result;
} run_state;

static void store_one(colorsched_type type, void *scalar) {
  switch (type) {
  case COLORSCHED_F64:
    *(double *)scalar = 1;
    break;
  case COLORSCHED_F32:
    *(float *)scalar = 1;
    break;
  case COLORSCHED_I32:
    *(int32_t *)scalar = 1;
    break;
  case COLORSCHED_I64:
    *(int64_t *)scalar = 1;
    break;
  default:
    break;
  }
}

static colorsched_status read_values(job *j, void *values, size_t bytes) {
  const colorsched_runner_options *how = &j->request.running;
  if (j->request.values_path) {
    progress_show("reading the values");
    return colorsched_input_read_values(j->input, j->request.values_path, how->type, how->width,
                                        values, &j->error);
  }
  for (size_t at = 0; at < bytes; at += colorsched_type_size(how->type))
    store_one(how->type, (char *)values + at);
  return COLORSCHED_OK;
}

static colorsched_status compute(job *j, run_state *s) {
  colorsched_sets_info info = colorsched_sets_info_defaults();
  CHECK(job_blame(j, j->request.path, colorsched_sets_describe(&j->sets, &info, &j->error)));
  s->staged = staging_for(j, info.listed_entries);
  s->values = malloc(s->staged.value_bytes + 1);
  s->result.out = calloc(s->staged.out_bytes + 1, 1);
  if (!s->values || !s->result.out || !result_find_rows(&s->result))
    return NO_MEMORY(&j->error, "the values and the result");
  CHECK(read_values(j, s->values, s->staged.value_bytes));
  job_pass_on_warnings(j);
  if (!j->request.order_free)
    CHECK(job_plan(j)); /* after the values, so that bad ones are refused without the wait */
  progress_show("scattering");
  colorsched_runner_options how = j->request.running;
  how.replace = 1; /* so that a minimum or a maximum is of the values alone */
  if (j->request.order_free)
    return scatter_order_free(j, &how, s->values, s->result.out);
  CHECK(colorsched_runner_create(j->plan, &how, &s->runner, &j->error));
  colorsched_runner_info runs = colorsched_runner_info_defaults();
  CHECK(colorsched_runner_describe(s->runner, &runs, &j->error));
  if (j->plan_info.method == COLORSCHED_ORDERED && !runs.repeats)
    return BAD_USAGE(&j->error, "--engine atomic cannot keep the order of an ordered plan's sums");
  if (how.device == COLORSCHED_CPU)
    return colorsched_scatter(s->runner, s->values, s->result.out, NULL, &j->error);
  CHECK(staging_allocate(&s->staged, &j->error));
  return staging_scatter(&s->staged, s->runner, s->values, s->result.out, &j->error);
}

static colorsched_status summarize(job *j, const run_state *s) {
  const result *r = &s->result;
  colorsched_runner_info info = colorsched_runner_info_defaults();
  info.scatter_engine_name = "order-free";
  if (s->runner)
    CHECK(colorsched_runner_describe(s->runner, &info, &j->error));
  const char *family = s->runner ? engine_names[info.scatter_engine] : info.scatter_engine_name;
  uint64_t hash = 0;
  for (int64_t row = 0; (row = result_next_row(r, row)) >= 0; row++)
    hash = XXH3_64bits_withSeed(r->out + (size_t)row * r->row_bytes, r->row_bytes, hash);
  char checksum[17];
  snprintf(checksum, sizeof checksum, "%016" PRIx64, hash);
  job_report(j, "{s:s, s:o, s:s, s:s, s:I, s:s}", "device", device_names[j->request.running.device],
             "device_name", json_text(j->device_name), "engine", family, "engine_name",
             info.scatter_engine_name, "rows_touched", (json_int_t)r->n_touched, "checksum",
             checksum);
  if (!j->request.n_outputs)
    result_report(r, j);
  if (job_talks(j)) {
    job_print_heading(j);
    printf("  %" PRId64 " row%s by the %s engine on %s; checksum %s\n", r->n_touched,
           plural(r->n_touched), info.scatter_engine_name, j->device_name, checksum);
  }
  return COLORSCHED_OK;
}

static colorsched_status run(job *j, run_state *s) {
  static colorsched_writer *const writers[] = {
      [CSV] = write_result_csv, [NPY] = write_result_npy, [VTK] = write_result_vtk};
  if (request_writes(&j->request, NPY))
    CHECK(result_prepare_npy(&s->result, j));
  CHECK(compute(j, s));
  for (int i = 0; i < j->request.n_outputs; i++) {
    const output *out = &j->request.outputs[i];
    CHECK(job_write(j, out, writers[out->kind], &s->result));
  }
  return summarize(j, s);
}

colorsched_status command_run(job *j) {
  CHECK(job_choose_device(j));
  CHECK(job_read(j));
  run_state s = {.result.job = j};
  colorsched_status status = run(j, &s);
  colorsched_runner_destroy(s.runner);
  staging_free(&s.staged);
  free(s.values);
  free(s.result.out);
  free(s.result.touched);
  free(s.result.by_place);
  return status;
}
