#include "order_free.h"

#include "staging.h"

#include <stdlib.h>

enum { INDICES, VALUES, OUT, WORKSPACE, N_ARRAYS };

/* The readers' sets are packed, 32-bit and from 0. Their elements do not matter here. */
static colorsched_sets single_entries(const job *j) {
  const colorsched_sets *sets = &j->sets;
  const int32_t *offsets = sets->offsets;
  return colorsched_sets_fixed_i32(offsets ? offsets[sets->n_elements]
                                           : sets->n_elements * sets->arity,
                                   1, sets->indices, sets->n_rows);
}

static colorsched_status scatter_copies(job *j, const colorsched_order_free_options *how,
                                        const void *values, void *out, void **arrays) {
  colorsched_sets sets = single_entries(j);
  sets.device = how->device;
  staging sizes = staging_for(j, sets.n_elements);
  const void *hosts[N_ARRAYS] = {sets.indices, values, out};
  size_t bytes[N_ARRAYS] = {sets.n_elements * sizeof(int32_t), sizes.value_bytes, sizes.out_bytes};
  CHECK(colorsched_order_free_workspace(&sets, how, bytes + WORKSPACE, &j->error));
  bool copies = how->device != COLORSCHED_CPU;
  for (int i = copies ? 0 : WORKSPACE; i < N_ARRAYS; i++) {
    CHECK(colorsched_device_allocate(how->device, bytes[i], arrays + i, &j->error));
    if (hosts[i])
      CHECK(colorsched_device_copy(how->device, arrays[i], hosts[i], bytes[i], NULL, &j->error));
  }
  sets.indices = copies ? arrays[INDICES] : sets.indices;
  CHECK(colorsched_order_free_scatter(&sets, how, copies ? arrays[VALUES] : values,
                                      copies ? arrays[OUT] : out, arrays[WORKSPACE],
                                      bytes[WORKSPACE], NULL, &j->error));
  return copies ? colorsched_device_copy(how->device, out, arrays[OUT], bytes[OUT], NULL, &j->error)
                : COLORSCHED_OK;
}

colorsched_status scatter_order_free(job *j, const colorsched_runner_options *how,
                                     const void *values, void *out) {
  void *arrays[N_ARRAYS] = {0};
  colorsched_order_free_options options = {.device = how->device,
                                           .type = how->type,
                                           .op = how->op,
                                           .replace = how->replace,
                                           .width = how->width,
                                           .threads = how->threads};
  colorsched_status status = scatter_copies(j, &options, values, out, arrays);
  for (int i = 0; i < N_ARRAYS; i++)
    colorsched_device_free(how->device, arrays[i]);
  return status;
}

typedef struct trial {
  job *job;
  colorsched_runner_options how;
  colorsched_status status;
} trial;

static colorsched_status scatter_on_both(trial *t, const void *values, void *out, void *on_cpu,
                                         size_t bytes) {
  colorsched_runner_options cpu = t->how;
  cpu.device = COLORSCHED_CPU;
  CHECK(scatter_order_free(t->job, &cpu, values, memcpy(on_cpu, out, bytes)));
  CHECK(scatter_order_free(t->job, &t->how, values, out));
  if (!memcmp(on_cpu, out, bytes))
    return COLORSCHED_OK;
  return FAILURE(&t->job->error, COLORSCHED_ERROR_MISMATCH, "the GPU's bits differ from the CPU's");
}

static int run_trial(void *context, const void *values, void *out) {
  trial *t = context;
  if (t->how.device == COLORSCHED_CPU)
    return (int)(t->status = scatter_order_free(t->job, &t->how, values, out));
  size_t bytes = staging_for(t->job, 0).out_bytes;
  void *on_cpu = malloc(bytes + 1);
  t->status = on_cpu ? scatter_on_both(t, values, out, on_cpu, bytes)
                     : NO_MEMORY(&t->job->error, "the CPU's result");
  free(on_cpu);
  return (int)t->status;
}

colorsched_status verify_order_free(job *j, const colorsched_runner_options *how,
                                    const colorsched_verify_options *options) {
  if (j->sets.grid_dims)
    return FAILURE(&j->error, COLORSCHED_ERROR_UNSUPPORTED, "it needs listed rows, not patches");
  trial t = {j, *how, COLORSCHED_OK};
  colorsched_error verdict;
  colorsched_status status =
      colorsched_verify_scatter(&j->sets, how, options, run_trial, &t, &verdict);
  if (status && !t.status)
    j->error = verdict;
  return t.status ? t.status : status;
}
