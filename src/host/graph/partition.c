#include "graph/partition.h"

#include "support/error.h"
#include "support/pool.h"

#ifdef WITHOUT_METIS

colorsched_status check_metis_is_built_in(colorsched_error *error) {
  return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
              "this colorsched was built without METIS, so it lacks the method `metis`; the method "
              "`grow` also makes tiles");
}

// NOLINTBEGIN(misc-unused-parameters)
#pragma GCC diagnostic ignored "-Wunused-parameter"
colorsched_status partition_graph(const weighted_graph *graph, int32_t n_parts,
                                  int32_t slack_permille, int32_t *part, colorsched_error *error) {
  return check_metis_is_built_in(error);
}
// NOLINTEND(misc-unused-parameters)

#else

#include <errno.h>
#include <metis.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

colorsched_status check_metis_is_built_in(colorsched_error *error) {
  (void)error;
  return COLORSCHED_OK;
}

/* METIS reseeds rand() and sets signal handlers, both of which belong to the whole process. */
static pthread_mutex_t metis_lock = PTHREAD_MUTEX_INITIALIZER;

enum { VERTICES, CONSTRAINTS, PARTS, CUT, N_SCALARS };

/* METIS's arguments, each with indices of its width. */
typedef struct metis_call {
  void *scalars[N_SCALARS];
  void *options;
  void *start;
  void *neighbors;
  void *vertex_weight;
  void *edge_weight;
  void *part;
} metis_call;

/* The program may bring a METIS of its own, whose indices are not as wide as metis.h says. The
 * default options are all -1, so the bytes that they fill tell. */
static bool metis_is_64_bit(void) {
  int64_t options[METIS_NOPTIONS] = {0};
  METIS_SetDefaultOptions((void *)options);
  return options[METIS_NOPTIONS - 1];
}

static void *as_indices(int32_t *numbers, int64_t count, bool wide, pool *scratch) {
  if (!wide)
    return numbers;
  int64_t *indices = pool_array(scratch, count, sizeof *indices);
  for (int64_t i = 0; indices && i < count; i++)
    indices[i] = numbers[i];
  return indices;
}

static int call_metis(const metis_call *call) {
  struct sigaction on_term;
  struct sigaction on_abort;
  int32_t our_stream[32];

  pthread_mutex_lock(&metis_lock);
  sigaction(SIGTERM, NULL, &on_term);
  sigaction(SIGABRT, NULL, &on_abort);
  char *host_stream = initstate(1, (char *)our_stream, sizeof our_stream);
  errno = 0;
  int result = METIS_PartGraphKway(call->scalars[VERTICES], call->scalars[CONSTRAINTS], call->start,
                                   call->neighbors, call->vertex_weight, NULL, call->edge_weight,
                                   call->scalars[PARTS], NULL, NULL, call->options,
                                   call->scalars[CUT], call->part);
  if (result == METIS_ERROR && errno == ENOMEM)
    result = METIS_ERROR_MEMORY; /* in the first cut, which METIS reports as any other failure */
  setstate(host_stream);
  sigaction(SIGTERM, &on_term, NULL);
  sigaction(SIGABRT, &on_abort, NULL);
  pthread_mutex_unlock(&metis_lock);

  /* With sound arguments, only a SIGTERM that METIS has caught gives this. It was the program's. */
  if (result == METIS_ERROR)
    raise(SIGTERM);
  return result;
}

colorsched_status partition_graph(const weighted_graph *graph, int32_t n_parts,
                                  int32_t slack_permille, int32_t *part, colorsched_error *error) {
  int32_t scalars[N_SCALARS] = {[VERTICES] = graph->n, [CONSTRAINTS] = 1, [PARTS] = n_parts};
  int32_t options[METIS_NOPTIONS];
  memset(options, -1, sizeof options);
  options[METIS_OPTION_SEED] = 1;
  options[METIS_OPTION_UFACTOR] = slack_permille;

  bool wide = metis_is_64_bit();
  int32_t ends = graph->start[graph->n];
  pool scratch = {0};
  metis_call call = {.options = as_indices(options, METIS_NOPTIONS, wide, &scratch),
                     .start = as_indices(graph->start, (int64_t)graph->n + 1, wide, &scratch),
                     .neighbors = as_indices(graph->neighbors, ends, wide, &scratch),
                     .vertex_weight = as_indices(graph->vertex_weight, graph->n, wide, &scratch),
                     .edge_weight = as_indices(graph->edge_weight, ends, wide, &scratch),
                     .part = wide ? pool_array(&scratch, graph->n, sizeof(int64_t)) : part};
  for (int i = 0; i < N_SCALARS; i++)
    call.scalars[i] = as_indices(&scalars[i], 1, wide, &scratch);
  int result = scratch.failed ? METIS_ERROR_MEMORY : call_metis(&call);
  for (int32_t v = 0; wide && result == METIS_OK && v < graph->n; v++)
    part[v] = (int32_t)((int64_t *)call.part)[v];
  pool_free(&scratch);

  if (result == METIS_OK)
    return COLORSCHED_OK;
  if (result == METIS_ERROR_MEMORY)
    return FAIL_MEMORY(error, "METIS");
  return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
              "METIS failed or was interrupted (code %d); the method `grow` does without it",
              result);
}

#endif
