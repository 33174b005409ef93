#include "options.h"
#include "request.h"

enum {
  RUNNERS = 1 << RUN | 1 << VERIFY | 1 << BENCH,
  PLANNERS = RUNNERS | 1 << PLAN,
  WRITERS = 1 << PLAN | 1 << RUN | 1 << GRAPH,
  EVERY = (1 << N_COMMANDS) - 1
};

const option_spec option_specs[N_OPTIONS] = {
    [OPT_METHOD] = {"method", " M", PLANNERS, "greedy, grow, metis, ordered, quick or quick-flat"},
    [OPT_EFFORT] = {"effort", " N", PLANNERS, "how hard to search for fewer colors: 0 to 3"},
    [OPT_BALANCE] = {"balance", "", PLANNERS, "even out the sizes of the colors"},
    [OPT_TILE_ENTRIES] = {"tile-entries", " N", PLANNERS, "the most entries in a tile"},
    [OPT_GRANULE] = {"granule", " N", PLANNERS, "each N rows share a word, and so conflict"},
    [OPT_PLAN] = {"plan", " P", RUNNERS, "use a saved .plan, or a .csv of element,color"},
    [OPT_VALUES] = {"values", " V", 1 << RUN, "a line per element, or .npy; by default all 1"},
    [OPT_DEVICE] = {"device", " D", PLANNERS, "auto, cpu or cuda"},
    [OPT_ENGINE] = {"engine", " E", RUNNERS, "auto, colors, tiles, gather or atomic"},
    [OPT_ORDER_FREE] = {"order-free", "", 1 << RUN, "no plan, and the same bits in any order"},
    [OPT_TYPE] = {"type", " T", RUNNERS, "f64 (the default), f32, i32 or i64"},
    [OPT_WIDTH] = {"width", " N", RUNNERS, "scalars per row and per entry (1)"},
    [OPT_OP] = {"op", " OP", RUNNERS, "add (the default), min or max"},
    [OPT_THREADS] = {"threads", " N", PLANNERS, "CPU threads; they never change the result"},
    [OPT_REPEATS] = {"repeats", " N", 1 << VERIFY, "runs that must give the same bits (3)"},
    [OPT_FORMAT] = {"format", " F", EVERY, "ws, metis, gmsh, inp, vtk, vtu, npy, mtx, hgr or col"},
    [OPT_COLUMNS] = {"columns", " LIST", EVERY, "read only these columns of a table, as in 1-2,4"},
    [OPT_SKIP_LINES] = {"skip-lines", " N", EVERY, "pass over the first N lines of FILE"},
    [OPT_PADDING] = {"padding", " N", EVERY, "N in a table or array is no row, like -1"},
    [OPT_CELLS] = {"cells", " WHICH", EVERY, "auto (no boundary cells), highest or all"},
    [OPT_NO_TIES] = {"no-ties", "", EVERY, "ignore constraints, periodic nodes and equal points"},
    [OPT_STRICT] = {"strict", "", EVERY, "refuse padding (-1, nan, NA) and clipped patches"},
    [OPT_GRID] = {"grid", " NXxNY", EVERY, "FILE holds patch centers on this 1- to 3-D grid"},
    [OPT_RADIUS] = {"radius", " K", EVERY, "patches are 2K+1 cells a side"},
    [OPT_PERIODIC] = {"periodic", "[=xyz]", EVERY, "patches wrap around all axes, or these"},
    [OPT_OUTPUT] = {"output", " OUT", WRITERS, "write OUT; may be given more than once"},
    [OPT_ALL_ROWS] = {"all-rows", "", 1 << RUN, "a .npy has a value for every row, used or not"},
    [OPT_JSON] = {"json", "", EVERY, "print one JSON object"},
    [OPT_HELP] = {"help", "", EVERY, "show this help"},
    [OPT_VERSION] = {"version", "", EVERY, "show the version"},
};

static const struct {
  const char *purpose;
  const char *details;
  const char *examples;
} pages[N_COMMANDS] = {
    [INFO] = {"describe the write sets", "FILE may be gzipped, or - for standard input.",
              "  colorsched info mesh.msh\n"
              "  printf '0 1\\n1 2\\n' | colorsched info - --json\n"},
    [PLAN] = {"make a conflict-free schedule",
              "The default method is greedy. OUT is a .csv, .plan, .vtk or .svg file.\n"
              "With tiles, elements of one color can conflict unless tile and step are obeyed.\n"
              "On a small mesh or a grid, grow takes flat colors unless --tile-entries is given.\n"
              "The default device is cpu; the quick methods make the same plan on cuda.",
              "  colorsched plan mesh.msh --effort 2 --balance -o colors.csv\n"
              "  colorsched plan mesh.msh --method grow --tile-entries 2048 -o tiles.svg\n"},
    [RUN] =
        {"scatter values into rows",
         "The default method is grow. OUT is a .csv, .npy or .vtk file, or else CSV is printed.",
         "  colorsched run sets.ws --values values.txt -o sums.csv\n"
         "  colorsched run centers.csv --grid 64x48 --radius 3 -o image.npy\n"},
    [VERIFY] =
        {"check a schedule, then each engine against a serial loop",
         "The default method is grow. All engines and devices are tried unless one is named.",
         "  colorsched verify mesh.msh --repeats 100\n"
         "  colorsched verify mesh.msh --plan my-colors.csv\n"},
    [BENCH] = {"time the engines side by side",
               "The default method is grow. Each engine's result is checked before it is timed.",
               "  colorsched bench mesh.msh --type f32 --width 3\n"},
    [GRAPH] = {"write the conflict graph", "OUT is a .mtx, METIS .graph or .dot file.",
               "  colorsched graph mesh.msh -o conflicts.mtx\n"},
};

static void print_overview(void) {
  puts("Usage: colorsched COMMAND FILE [OPTIONS]\n\n"
       "Schedules overlapping updates so that they need no locks,\n"
       "and give the same bits on every run.\n\nCommands:");
  for (int c = 0; c < N_COMMANDS; c++)
    printf("  %-8s%s\n", command_names[c], pages[c].purpose);
  puts("\nFILE is a mesh, matrix or graph (Gmsh, Abaqus, VTK, METIS, Matrix Market, hMETIS,\n"
       "DIMACS), or text or .npy with a line of rows per element; - is standard "
       "input.\n\nExamples:");
  for (int c = 0; c < N_COMMANDS; c++)
    fputs(pages[c].examples, stdout);
  puts("\n'colorsched COMMAND --help' lists a command's options; --version shows the version.\n"
       "Exit status: 0 fine, 1 a verification failed, 2 bad input or usage,\n"
       "3 the machine failed (memory, device, disk).");
}

void print_help(command about) {
  if (about == N_COMMANDS) {
    print_overview();
    return;
  }
  printf("Usage: colorsched %s FILE [OPTIONS]\n  %s\n\n%s\n\nOptions:\n", command_names[about],
         pages[about].purpose, pages[about].details);
  for (int id = 0; id < N_OPTIONS; id++) {
    const option_spec *spec = &option_specs[id];
    const char *letter = id == OPT_OUTPUT ? "-o," : id == OPT_HELP ? "-h," : "";
    if (spec->commands & 1U << about)
      printf("  %3s --%s%-*s%s\n", letter, spec->name, 18 - (int)strlen(spec->name), spec->argument,
             spec->help);
  }
  printf("\nExamples:\n%s", pages[about].examples);
}
