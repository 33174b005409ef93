/* The gather engine: each row collects its values. */
#include "engines/gather/gather.h"

static const char *why_not(const engine_request *request) {
  if (request->plan->ordered && !request->plan->boxes)
    return "the gather engine regroups sums, which an ordered plan forbids";
  return is_fused(request)
             ? "the gather engine needs its values in memory: accumulate on the auto engine"
             : NULL;
}

static void build(const table_input *from, built_tables *out) {
  const lists *sets = from->sets;
  source_rows entries = {sets->rows, .count = sets->n_entries, .most_on_a_row = sets->n_entries};
  build_gather(from->to, sets, entries, out, out->tables);
}

static void run_on_cpu(cpu_run *run, const void *tables) { run_gather(run, tables, run->operands); }

const engine gather_engine = {.name = "gather",
                              .why_not = why_not,
                              .tables = {sizeof(colorsched_detail_gather), build, false},
                              .run_on_cpu = run_on_cpu};
