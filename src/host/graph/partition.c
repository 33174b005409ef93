#include "graph/partition.h"

#include "support/error.h"

#include <metis.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

_Static_assert(sizeof(idx_t) == sizeof(int32_t), "METIS must be built with 32-bit indices");

/* METIS reseeds rand() and sets signal handlers, both of which belong to the whole process. */
static pthread_mutex_t metis_lock = PTHREAD_MUTEX_INITIALIZER;

colorsched_status partition_graph(const weighted_graph *graph, int32_t n_parts,
                                  int32_t slack_permille, int32_t *part, colorsched_error *error) {
  idx_t options[METIS_NOPTIONS];
  METIS_SetDefaultOptions(options);
  options[METIS_OPTION_SEED] = 1;
  options[METIS_OPTION_UFACTOR] = slack_permille;
  idx_t n = graph->n;
  idx_t n_constraints = 1;
  idx_t cut = 0;
  struct sigaction on_term;
  struct sigaction on_abort;
  int32_t our_stream[32];

  pthread_mutex_lock(&metis_lock);
  sigaction(SIGTERM, NULL, &on_term);
  sigaction(SIGABRT, NULL, &on_abort);
  char *host_stream = initstate(1, (char *)our_stream, sizeof our_stream);
  int result =
      METIS_PartGraphKway(&n, &n_constraints, graph->start, graph->neighbors, graph->vertex_weight,
                          NULL, graph->edge_weight, &n_parts, NULL, NULL, options, &cut, part);
  setstate(host_stream);
  sigaction(SIGTERM, &on_term, NULL);
  sigaction(SIGABRT, &on_abort, NULL);
  pthread_mutex_unlock(&metis_lock);

  if (result == METIS_OK)
    return COLORSCHED_OK;
  if (result == METIS_ERROR_MEMORY)
    return FAIL_MEMORY(error, "METIS");
  return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
              "METIS failed or was interrupted (code %d); the method `grow` does without it",
              result);
}
