/* A kind of tables: what they are built from, and how. */
#ifndef COLORSCHED_TABLES_KIND_H
#define COLORSCHED_TABLES_KIND_H

#include "plan/source.h"
#include "tables/store.h"

/* Each includes those before it. A runner that is made from sets plans no further than it must. */
typedef enum table_need { NEEDS_SETS, NEEDS_TILES, NEEDS_COLORS, NEEDS_SCHEDULE } table_need;

/* What tables may be tuned for. Other runners share them regardless, so it must not change bits. */
typedef struct table_hints {
  int64_t row_bytes;
  int32_t shared_bytes;
} table_hints;

/* All that tables depend on, apart from their kind and the plan. */
typedef struct table_variant {
  int32_t tile_entries; /* if not 0, the sets are planned anew with tiles this small */
  bool with_nodes;      /* with the tables for `apply` */
  int flavor;           /* whatever else the engine tells apart */
  table_hints hints;
} table_variant;

typedef struct table_input {
  const colorsched_plan *plan;         /* complete only as far as the kind needs */
  sum_tiles tiles;                     /* for NEEDS_TILES alone */
  const colorsched_schedule *schedule; /* for NEEDS_SCHEDULE: the plan's, on the device */
  plan_draft *draft;                   /* for a builder that finds out that it needs more */
  bool with_nodes;
  int flavor;
  table_hints hints;
  int threads;
} table_input;

typedef struct table_kind {
  table_need needs;
  size_t size; /* of the struct that `build` fills, which starts as zeros */
  /* NULL if there is nothing to build. */
  colorsched_status (*build)(const table_input *from, table_store *store, void *tables,
                             colorsched_error *error);
} table_kind;

/* The tables that belong to no one engine. */

typedef struct row_list {
  int32_t count;
  const int32_t *rows;
} row_list;

extern const table_kind shape_tables;    /* colorsched_detail_sets, without rows or origins */
extern const table_kind rows_tables;     /* a row_list of those */
extern const table_kind touched_tables;  /* a row_list of the rows that have a writer */
extern const table_kind schedule_tables; /* a colorsched_schedule, by tiles */
extern const table_kind flat_schedule_tables;
extern const table_kind sketch_tables; /* a sets_sketch, on the host */

#endif
