/* What the command line asks for. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "colorsched.h"

#include <stdbool.h>

typedef enum command { INFO, PLAN, RUN, VERIFY, BENCH, GRAPH, N_COMMANDS } command;

typedef enum output_kind { CSV, PLAN_FILE, VTK, SVG, NPY, MTX, METIS_GRAPH, DOT } output_kind;

typedef struct output {
  const char *path; /* NULL for standard output */
  output_kind kind;
} output;

enum { MAX_OUTPUTS = 8 };

typedef struct request {
  enum { EXECUTE, SHOW_HELP, SHOW_VERSION } action;
  command command; /* N_COMMANDS if there is none */
  const char *path;
  colorsched_input_options reading;
  const char *plan_path;
  const char *values_path;
  colorsched_sets boxes; /* `grid_dims` is 0 unless the file holds centers */
  colorsched_plan_options planning;
  colorsched_runner_options running;
  bool any_device;
  bool any_engine;
  bool order_free;
  bool json;
  bool all_rows;
  int32_t repeats;
  int n_outputs;
  output outputs[MAX_OUTPUTS];
} request;

/* Each is indexed by its enum and ends with NULL. */
extern const char *const command_names[];
extern const char *const method_names[];
extern const char *const device_names[];
extern const char *const engine_names[];
extern const char *const type_names[];
extern const char *const op_names[];

/* Refuses all that can be refused without reading the input. */
colorsched_status request_parse(int argc, char **argv, request *r, colorsched_error *error);

/* Sets each output's kind, and refuses one that could not or must not be written. */
colorsched_status request_check_outputs(request *r, colorsched_error *error);

/* Refuses an output that is the file `input`, which may be NULL. */
colorsched_status output_spares(const output *out, const char *input, colorsched_error *error);

/* The commands that run a plan make it on the CPU, whatever their device. */
static inline bool request_plans_on_gpu(const request *r) {
  return r->command == PLAN && r->running.device == COLORSCHED_CUDA;
}

bool request_writes(const request *r, output_kind kind);
bool request_writes_stdout(const request *r);
bool has_extension(const char *path, const char *extension);

void print_help(command about);

#endif
