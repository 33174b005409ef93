/* A kind of tables, and how they are built. */
#ifndef COLORSCHED_TABLES_KIND_H
#define COLORSCHED_TABLES_KIND_H

#include "tables/source.h"

/* All that tables depend on, apart from their kind and the plan. */
typedef struct table_variant {
  int32_t tile_entries; /* if not 0, the sets get other tiles, this small */
  bool with_nodes;      /* with the tables for `apply` */
  int flavor;           /* whatever else the engine tells apart */
  /* To tune for. Other runners share the tables regardless, so these must not change bits. */
  int64_t row_bytes;
  int32_t shared_bytes;
} table_variant;

/* Tables, and what a run on them needs. */
typedef struct built_tables {
  void *tables;
  bool declines; /* the builder found that they would not serve */
  int64_t n_partials;
  int32_t n_flags;      /* of a relay */
  int32_t most_entries; /* in a tile that a CPU thread must hold */
  const colorsched_detail_seams *seams;
} built_tables;

typedef struct table_input {
  queue *to;
  table_source *source;
  const lists *sets; /* on the device */
  table_variant variant;
  pool *host;                               /* for tables that stay there */
  const struct device_schedules *schedules; /* if the kind needs colors */
} table_input;

typedef struct table_kind {
  size_t size; /* of the struct that `build` fills, which starts as zeros */
  /* Queues the work, and leaves a failure in the queue. NULL if there is nothing to build. */
  void (*build)(const table_input *from, built_tables *out);
  bool needs_colors;
} table_kind;

/* Returns the first of `n` new partials. */
int32_t take_partials(queue *to, built_tables *of, int64_t n);

/* The tables that belong to no one engine. */

typedef struct row_list {
  int32_t count;
  const int32_t *rows;
} row_list;

typedef struct device_schedules {
  schedules there;
  schedules lent; /* with the colors' starts on the host, for a launch loop */
} device_schedules;

extern const table_kind shape_tables;    /* colorsched_detail_sets, without rows or origins */
extern const table_kind rows_tables;     /* a row_list of those */
extern const table_kind touched_tables;  /* a row_list of the rows that have a writer, and -1s */
extern const table_kind schedule_tables; /* device_schedules */
extern const table_kind sketch_tables;   /* a sets_sketch, on the host */

#endif
