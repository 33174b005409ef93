/* What the runner knows of an engine. Each folder beside this file defines one such record. */
#ifndef COLORSCHED_ENGINES_ENGINE_H
#define COLORSCHED_ENGINES_ENGINE_H

#include "engines/run.h"
#include "tables/kind.h"

typedef struct engine_request {
  colorsched_detail_call_kind kind;
  const plan_outline *plan;
  colorsched_engine family;
  int64_t row_bytes;
  int32_t shared_bytes; /* 0 unless the device is a GPU */
  bool has_capacity;    /* so a builder should not wait unless it must */
  bool is_offer;        /* `auto` has another family to fall back on */
  bool is_heavy;        /* the request is only for GPU code of many registers */
  bool needs_no_order;  /* bounded code on a GPU, where a relay then never waits */
} engine_request;

static inline bool is_fused(const engine_request *request) {
  return request->kind == COLORSCHED_DETAIL_ACCUMULATE || request->kind == COLORSCHED_DETAIL_APPLY;
}

static inline bool is_exclusive(const engine_request *request) {
  return request->kind == COLORSCHED_DETAIL_FOR_EACH || request->kind == COLORSCHED_DETAIL_UPDATE;
}

static inline bool is_assembly(colorsched_detail_call_kind kind) {
  return kind == COLORSCHED_DETAIL_ASSEMBLE || kind == COLORSCHED_DETAIL_TEAM_ASSEMBLE;
}

/* Tuning, on an H100. In a smaller job the partials stay in the cache, and cost less than the waits
 * of a relay do. The width takes no part in this, so that runners of any width share tables. */
static inline bool repays_a_relay(const plan_outline *plan) {
  return plan->n_entries >= 1 << 23 && plan->n_caller_rows >= 1 << 20 && plan->max_arity > 1;
}

/* A warp takes this many elements at a time. */
enum { ROUND_ELEMENTS = WARP_THREADS };

/* Of wider rows, too few fit on chip for tiles to be chosen unasked. */
enum { WIDEST_TILED_ROW_BYTES = 256 };

/* Any of the functions may be NULL. */
typedef struct engine {
  const char *name;
  /* Returns NULL if the engine can take the call. */
  const char *(*why_not)(const engine_request *request);
  table_kind tables;
  table_variant (*variant)(const engine_request *request);
  /* For what only its tables tell: false passes the call on. */
  bool (*accepts)(const void *tables, const engine_request *request);
  /* Whether it combines into the rows of the sets, or updates them, entry by entry. It then reads
   * the sets, and must reset the rows to replace them. */
  bool (*writes_in_place)(const void *tables, const engine_request *request);
  void (*run_on_cpu)(cpu_run *run, const void *tables);
} engine;

#define DECLARE_ENGINE(name) extern const engine name##_engine;
COLORSCHED_DETAIL_ENGINES(DECLARE_ENGINE)

enum { N_ENGINES = COLORSCHED_DETAIL_ENGINES(COLORSCHED_DETAIL_COUNT) };

/* By colorsched_detail_engine. */
extern const engine *const engines[N_ENGINES];

#endif
