#include "request.h"

#include "failure.h"
#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

const char *const command_names[] = {"info", "plan", "run", "verify", "bench", "graph", NULL};
const char *const method_names[] = {"grow",     "greedy", "metis",      "ordered",
                                    "imported", "quick",  "quick-flat", NULL};
const char *const device_names[] = {"cpu", "cuda", "auto", NULL};
const char *const engine_names[] = {"auto", "colors", "tiles", "gather", "atomic", NULL};
const char *const type_names[] = {"f64", "f32", "i32", "i64", NULL};
const char *const op_names[] = {"add", "min", "max", NULL};
static const char *const cells_names[] = {"auto", "all", "highest", NULL};

enum { ANY_DEVICE = 2, FIRST_LONG_OPTION = 256 };

/* The options as typed. After the first failure, the readers below return their defaults. */
typedef struct typed {
  const char *text[N_OPTIONS]; /* NULL if not given */
  colorsched_status status;
  colorsched_error *error;
} typed;

static int index_of(const char *const *names, const char *name) {
  int i = 0;
  while (names[i] && strcmp(names[i], name) != 0)
    i++;
  return i;
}

static void refuse_choice(typed *t, option_id id) {
  t->status = BAD_USAGE(t->error, "--%s cannot be '%s': choose %s", option_specs[id].name,
                        t->text[id], option_specs[id].help);
}

static int read_choice(typed *t, option_id id, const char *const *names, int n, int otherwise) {
  if (t->status || !t->text[id])
    return otherwise;
  int found = index_of(names, t->text[id]);
  if (found < n)
    return found;
  refuse_choice(t, id);
  return otherwise;
}

/* `imported` has a name for reports, but is no choice. */
static colorsched_method read_method(typed *t, colorsched_method otherwise) {
  colorsched_method method =
      read_choice(t, OPT_METHOD, method_names, COLORSCHED_QUICK_FLAT + 1, otherwise);
  if (method == COLORSCHED_IMPORTED)
    refuse_choice(t, OPT_METHOD);
  return method;
}

static bool is_quick(colorsched_method method) {
  return method == COLORSCHED_QUICK || method == COLORSCHED_QUICK_FLAT;
}

static int64_t read_wide_number(typed *t, option_id id, int64_t least, int64_t most,
                                int64_t otherwise) {
  if (t->status || !t->text[id])
    return otherwise;
  char *end = NULL;
  errno = 0;
  long long number = strtoll(t->text[id], &end, 10);
  if (end != t->text[id] && !*end && !errno && number >= least && number <= most)
    return number;
  t->status =
      BAD_USAGE(t->error, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                option_specs[id].name, least, most, t->text[id]);
  return otherwise;
}

static int32_t read_number(typed *t, option_id id, int32_t least, int32_t most, int32_t otherwise) {
  return (int32_t)read_wide_number(t, id, least, most, otherwise);
}

static colorsched_status read_grid(const char *text, int32_t radius, colorsched_sets *boxes,
                                   colorsched_error *error) {
  int64_t grid[3];
  int64_t cells = 1;
  const char *next = text;
  for (int32_t dims = 0; dims < 3; dims++) {
    char *end = NULL;
    grid[dims] = strtoll(next, &end, 10);
    if (grid[dims] < 1 || (*end && !strchr("xX,", *end)))
      break;
    if (grid[dims] > COLORSCHED_MAX_COUNT / cells)
      return BAD_USAGE(error, "--grid %s has more than 2^31 - 1 cells", text);
    cells *= grid[dims];
    if (!*end) {
      *boxes = colorsched_sets_patches_i32(0, dims + 1, NULL, grid, radius);
      return COLORSCHED_OK;
    }
    next = end + 1;
  }
  return BAD_USAGE(error, "--grid takes 1 to 3 sizes, such as 640x480, not '%s'", text);
}

static colorsched_status read_boxes(typed *t, colorsched_sets *boxes) {
  const char *axes = t->text[OPT_PERIODIC];
  if (!t->text[OPT_GRID] && !t->text[OPT_RADIUS] && !axes)
    return COLORSCHED_OK;
  if (!t->text[OPT_GRID] || !t->text[OPT_RADIUS])
    return BAD_USAGE(t->error, "patches need both --grid and --radius");
  int32_t radius = read_number(t, OPT_RADIUS, 0, INT32_MAX / 2, 0);
  CHECK(t->status);
  CHECK(read_grid(t->text[OPT_GRID], radius, boxes, t->error));
  for (int axis = 0; axes && axis < boxes->grid_dims; axis++)
    boxes->periodic[axis] = !*axes || strchr(axes, 'x' + axis);
  for (const char *letter = axes; letter && *letter; letter++)
    if (*letter != ',' && (*letter < 'x' || *letter >= 'x' + boxes->grid_dims))
      return BAD_USAGE(t->error, "--periodic takes axes out of '%.*s', not '%s'", boxes->grid_dims,
                       "xyz", axes);
  return COLORSCHED_OK;
}

static colorsched_status read_values(typed *t, request *r) {
  colorsched_plan_options *planning = &r->planning;
  planning->method = read_method(t, r->command == PLAN ? COLORSCHED_GREEDY : COLORSCHED_GROW);
  planning->effort = read_number(t, OPT_EFFORT, 0, 3, 0);
  planning->balance = t->text[OPT_BALANCE] != NULL;
  planning->tile_entries = read_number(t, OPT_TILE_ENTRIES, 1, COLORSCHED_MAX_TILE_ENTRIES, 0);
  planning->granule = read_number(t, OPT_GRANULE, 1, INT32_MAX, 1);
  planning->threads = read_number(t, OPT_THREADS, 1, COLORSCHED_MAX_THREADS, 0);

  colorsched_runner_options *running = &r->running;
  int device = read_choice(t, OPT_DEVICE, device_names, ANY_DEVICE + 1,
                           r->command == PLAN ? COLORSCHED_CPU : ANY_DEVICE);
  if (r->command == PLAN && device == ANY_DEVICE && !is_quick(planning->method))
    device = COLORSCHED_CPU;
  r->any_device = device == ANY_DEVICE;
  running->device = r->any_device ? COLORSCHED_CPU : device;
  r->order_free = t->text[OPT_ORDER_FREE] != NULL;
  r->any_engine = !t->text[OPT_ENGINE];
  running->engine = read_choice(t, OPT_ENGINE, engine_names, COLORSCHED_ENGINE_ATOMIC + 1, 0);
  running->type = read_choice(t, OPT_TYPE, type_names, COLORSCHED_I64 + 1, COLORSCHED_F64);
  running->op = read_choice(t, OPT_OP, op_names, COLORSCHED_MAX + 1, COLORSCHED_ADD);
  running->width = read_number(t, OPT_WIDTH, 1, COLORSCHED_MAX_WIDTH, 1);
  running->threads = planning->threads;
  running->uses = COLORSCHED_USE_SCATTER;

  r->repeats = read_number(t, OPT_REPEATS, 1, INT32_MAX, colorsched_verify_defaults().repeats);
  r->reading.format = t->text[OPT_FORMAT];
  r->reading.columns = t->text[OPT_COLUMNS];
  r->reading.skip_lines = read_number(t, OPT_SKIP_LINES, 0, INT32_MAX, 0);
  r->reading.cells = read_choice(t, OPT_CELLS, cells_names, COLORSCHED_CELLS_HIGHEST + 1, 0);
  r->reading.no_ties = t->text[OPT_NO_TIES] != NULL;
  r->reading.has_padding = t->text[OPT_PADDING] != NULL;
  r->reading.padding = read_wide_number(t, OPT_PADDING, INT64_MIN, INT64_MAX, 0);
  r->reading.strict = t->text[OPT_STRICT] != NULL;
  r->all_rows = t->text[OPT_ALL_ROWS] != NULL;
  r->plan_path = t->text[OPT_PLAN];
  r->values_path = t->text[OPT_VALUES];
  r->json = t->text[OPT_JSON] != NULL;
  CHECK(t->status);
  return read_boxes(t, &r->boxes);
}

static bool is_stdin(const char *path) { return path && !strcmp(path, "-"); }

/* An option that would have no effect is a mistake, and the user should hear of it. */
static colorsched_status refuse_idle_options(const typed *t, const request *r) {
  for (int id = 0; id < N_OPTIONS; id++)
    if (t->text[id] && !(option_specs[id].commands & 1U << r->command))
      return BAD_USAGE(t->error, "'%s' does not take --%s; see 'colorsched %s --help'",
                       command_names[r->command], option_specs[id].name, command_names[r->command]);
  for (int id = OPT_METHOD; r->plan_path && id <= OPT_TILE_ENTRIES; id++)
    if (t->text[id])
      return BAD_USAGE(t->error, "--%s is for making a plan, but --plan names a finished one",
                       option_specs[id].name);
  for (int id = OPT_METHOD; r->order_free && id < N_OPTIONS; id++)
    if (t->text[id] && (id <= OPT_PLAN || id == OPT_ENGINE || id == OPT_GRID))
      return BAD_USAGE(t->error, "--%s needs a plan, and --order-free makes none",
                       option_specs[id].name);
  colorsched_method method = r->planning.method;
  if ((method == COLORSCHED_ORDERED || is_quick(method)) &&
      (r->planning.effort || r->planning.balance))
    return BAD_USAGE(t->error, "--method %s leaves no choice to --effort or --balance",
                     method_names[method]);
  if (r->boxes.grid_dims && (method == COLORSCHED_METIS || is_quick(method)))
    return BAD_USAGE(t->error, "--method %s does not apply to patches: choose greedy or ordered",
                     method_names[method]);
  if (r->boxes.grid_dims && request_plans_on_gpu(r))
    return BAD_USAGE(t->error, "--device cuda does not apply to patches, which the CPU plans");
  if (request_plans_on_gpu(r) && !is_quick(method))
    return BAD_USAGE(t->error,
                     "--device cuda needs --method quick or quick-flat: %s plans on the CPU",
                     method_names[method]);
  if (r->planning.tile_entries && r->boxes.grid_dims)
    return BAD_USAGE(t->error, "--tile-entries does not apply to patches, which are never tiled");
  if (r->planning.tile_entries && method != COLORSCHED_GROW && method != COLORSCHED_METIS &&
      method != COLORSCHED_QUICK)
    return BAD_USAGE(t->error,
                     "--tile-entries needs --method grow, metis or quick: %s makes no tiles",
                     method_names[method]);
  if (t->text[OPT_REPEATS] && r->running.engine == COLORSCHED_ENGINE_ATOMIC)
    return BAD_USAGE(t->error, "--repeats does not apply to --engine atomic, which runs once");
  static const option_id for_lists[] = {OPT_FORMAT, OPT_CELLS, OPT_PADDING};
  for (size_t i = 0; r->boxes.grid_dims && i < sizeof for_lists / sizeof *for_lists; i++)
    if (t->text[for_lists[i]])
      return BAD_USAGE(t->error, "--%s does not apply to patch centers",
                       option_specs[for_lists[i]].name);
  if (is_stdin(r->path) + is_stdin(r->plan_path) + is_stdin(r->values_path) > 1)
    return BAD_USAGE(t->error, "only one file can come from standard input");
  return COLORSCHED_OK;
}

static colorsched_status take_operand(const char *word, request *r, colorsched_error *error) {
  if (r->command != N_COMMANDS) {
    if (r->path)
      return BAD_USAGE(error, "one FILE at a time: '%s' follows '%s'", word, r->path);
    r->path = word;
  } else if (!strcmp(word, "help")) {
    r->action = SHOW_HELP;
  } else {
    r->command = index_of(command_names, word);
    if (r->command == N_COMMANDS)
      return BAD_USAGE(error, "'%s' is no command: choose info, plan, run, verify, bench or graph",
                       word);
  }
  return COLORSCHED_OK;
}

static colorsched_status take_option(int found, char **argv, typed *t, request *r) {
  if (found == ':')
    return BAD_USAGE(t->error, "%s needs a value", argv[optind - 1]);
  if (found == '?' && optopt >= FIRST_LONG_OPTION)
    return BAD_USAGE(t->error, "--%s takes no value",
                     option_specs[optopt - FIRST_LONG_OPTION].name);
  if (found == '?' && optopt)
    return BAD_USAGE(t->error, "unknown option -%c; see 'colorsched --help'", optopt);
  if (found == '?')
    return BAD_USAGE(t->error, "unknown option %s; see 'colorsched --help'", argv[optind - 1]);
  int id = found == 'o' ? OPT_OUTPUT : found == 'h' ? OPT_HELP : found - FIRST_LONG_OPTION;
  const char *text = optarg ? optarg : "";
  if (id != OPT_OUTPUT && t->text[id] && strcmp(t->text[id], text) != 0)
    return BAD_USAGE(t->error, "--%s is given twice, as '%s' and as '%s'", option_specs[id].name,
                     t->text[id], text);
  t->text[id] = text;
  if (id == OPT_OUTPUT && r->n_outputs == MAX_OUTPUTS)
    return BAD_USAGE(t->error, "-o can be given at most %d times", MAX_OUTPUTS);
  if (id == OPT_OUTPUT)
    r->outputs[r->n_outputs++].path = t->text[id];
  if (id == OPT_HELP || id == OPT_VERSION)
    r->action = id == OPT_HELP ? SHOW_HELP : SHOW_VERSION;
  return COLORSCHED_OK;
}

static colorsched_status take_words(int argc, char **argv, typed *t, request *r) {
  struct option known[N_OPTIONS + 1] = {0};
  for (int id = 0; id < N_OPTIONS; id++) {
    char first = option_specs[id].argument[0];
    int takes = first == '[' ? optional_argument : first ? required_argument : no_argument;
    known[id] = (struct option){option_specs[id].name, takes, NULL, FIRST_LONG_OPTION + id};
  }
  /* "-" returns operands in place, as 1; ":" keeps getopt quiet. */
  for (int found; (found = getopt_long(argc, argv, "-:ho:", known, NULL)) != -1;)
    CHECK(found == 1 ? take_operand(optarg, r, t->error) : take_option(found, argv, t, r));
  while (optind < argc)
    CHECK(take_operand(argv[optind++], r, t->error));
  return COLORSCHED_OK;
}

colorsched_status request_parse(int argc, char **argv, request *r, colorsched_error *error) {
  *r = (request){.command = N_COMMANDS,
                 .reading = colorsched_input_options_defaults(),
                 .planning = colorsched_plan_options_defaults(),
                 .running = colorsched_runner_defaults()};
  typed t = {.error = error};
  CHECK(take_words(argc, argv, &t, r));
  if (r->action != EXECUTE)
    return COLORSCHED_OK;
  if (r->command == N_COMMANDS)
    return BAD_USAGE(error, "usage: colorsched COMMAND FILE [OPTIONS]; see 'colorsched --help'");
  if (!r->path)
    return BAD_USAGE(error, "'%s' needs a FILE, or - for standard input",
                     command_names[r->command]);
  CHECK(read_values(&t, r));
  CHECK(refuse_idle_options(&t, r));
  return request_check_outputs(r, error);
}
