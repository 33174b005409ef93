/* The table of options, from which both the parser and --help work. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

typedef enum option_id {
  OPT_METHOD,
  OPT_EFFORT,
  OPT_BALANCE,
  OPT_TILE_ENTRIES,
  OPT_GRANULE,
  OPT_PLAN,
  OPT_VALUES,
  OPT_DEVICE,
  OPT_ENGINE,
  OPT_ORDER_FREE,
  OPT_TYPE,
  OPT_WIDTH,
  OPT_OP,
  OPT_THREADS,
  OPT_REPEATS,
  OPT_FORMAT,
  OPT_COLUMNS,
  OPT_SKIP_LINES,
  OPT_PADDING,
  OPT_CELLS,
  OPT_NO_TIES,
  OPT_STRICT,
  OPT_GRID,
  OPT_RADIUS,
  OPT_PERIODIC,
  OPT_OUTPUT,
  OPT_ALL_ROWS,
  OPT_JSON,
  OPT_HELP,
  OPT_VERSION,
  N_OPTIONS
} option_id;

typedef struct option_spec {
  const char *name;
  const char *argument; /* as help shows it: "", " N" or, if optional, "[=N]" */
  unsigned commands;    /* a bit for each that takes it */
  const char *help;
} option_spec;

extern const option_spec option_specs[N_OPTIONS];

#endif
