// colorsched-bench: the cases by name, and the command line.
#include "bench.h"
#include "colorsched.hpp"

#include <algorithm>
#include <getopt.h>
#include <sstream>

settings bench;

void give_up(colorsched_status status, const std::string &message) {
  fprintf(stderr, "colorsched-bench: %s\n", message.c_str());
  bool machine = status == COLORSCHED_ERROR_MEMORY || status == COLORSCHED_ERROR_DEVICE ||
                 status == COLORSCHED_ERROR_IO;
  exit(status == COLORSCHED_ERROR_MISMATCH ? 1 : machine ? 3 : 2);
}

namespace {

using label = const std::string &;

struct bench_case {
  const char *name;
  void (*run)(label name);
};

constexpr bench_case cases[] = {
    {"tet8m-laplace", [](label name) { bench_laplace<double>(name, tet8m()); }},
    {"tet8m-elasticity", [](label name) { bench_elasticity<double>(name, tet8m()); }},
    {"tet8m-csr", [](label name) { bench_csr(name, tet8m()); }},
    {"tet-bsr", [](label name) { bench_bsr(name, tet2m()); }},
    {"tet1m-laplace", [](label name) { bench_laplace<double>(name, tet1m()); }},
    {"tet8m-values1", [](label name) { bench_values<double, 1>(name, tet8m()); }},
    {"tet8m-values3", [](label name) { bench_values<double, 3>(name, tet8m()); }},
    {"tet1m-values1", [](label name) { bench_values<double, 1>(name, tet1m()); }},
    {"tet1m-values3", [](label name) { bench_values<double, 3>(name, tet1m()); }},
    {"hex192-laplace", [](label name) { bench_hex_laplace(name, hex_grid(192), false); }},
    {"hex128-laplace-holed",
     [](label name) { bench_hex_laplace(name, without_middle_cell(hex_grid(128)), true); }},
    {"hex-forces", [](label name) { bench_hex_forces(name, hex_grid(128)); }},
    {"hex-forces-holed",
     [](label name) { bench_hex_forces(name, without_middle_cell(hex_grid(128))); }},
    {"hex-forces-unstructured",
     [](label name) { bench_hex_forces(name, unstructured_hexahedra(500000)); }},
    {"hex50-forces", [](label name) { bench_hex_forces(name, hex_grid(50)); }},
    {"hex-matrix", [](label name) { bench_hex_matrix(name, hex_grid(128)); }},
    {"hex-csr", [](label name) { bench_hex_csr(name, hex_grid(80)); }},
    {"hex-csr-unstructured",
     [](label name) { bench_hex_csr(name, unstructured_hexahedra(128000)); }},
    {"hex-csr-hub", [](label name) { bench_hub_matrix(name, hex_grid(80)); }},
    {"hex-elasticity", [](label name) { bench_hex_elasticity(name, hex_grid(40)); }},
    {"edge-flux", [](label name) { bench_edge_flux(name, 2400, 1200); }},
    {"uniform", [](label name) { bench_values<double, 1>(name, single_rows(false)); }},
    {"zipf", [](label name) { bench_values<double, 1>(name, single_rows(true)); }},
    {"particles", [](label name) { bench_changing_values<double, 1>(name, drifted_particles()); }},
    {"wide64",
     [](label name) { bench_changing_values<float, 64>(name, random_edges(1 << 22, 1 << 18)); }},
    {"reduce", [](label name) { bench_reduction(name, 1 << 27); }},
    {"patches7", [](label name) { bench_patches<3, false>(name, 4 << 20, 1); }},
    {"patches15", [](label name) { bench_patches<7, false>(name, 1 << 20, 1); }},
    {"spot7", [](label name) { bench_patches<3, false>(name, 200000, 0); }},
    {"spot7-values", [](label name) { bench_patches<3, true>(name, 200000, 0); }},
    {"crowd7", [](label name) { bench_patches<3, false>(name, 1 << 20, 1.0 / 32); }},
    {"crowd7-values", [](label name) { bench_patches<3, true>(name, 1 << 20, 1.0 / 32); }},
    {"tet8m-exclusive", [](label name) { bench_exclusive(name, tet8m()); }},
    {"random-exclusive", [](label name) { bench_against_greedy<4>(name, random_rows()); }},
    {"hex16-exclusive", [](label name) { bench_against_greedy<8>(name, hex_grid(16)); }},
    {"hex50-exclusive", [](label name) { bench_against_greedy<8>(name, hex_grid(50)); }},
    {"hex100-exclusive", [](label name) { bench_against_greedy<8>(name, hex_grid(100)); }},
    {"tet40k-exclusive", [](label name) { bench_against_greedy<4>(name, tet40k()); }},
    {"tet1m-exclusive", [](label name) { bench_against_greedy<4>(name, tet1m()); }},
    {"contacts", [](label name) { bench_coloring(name, random_pairs(200000)); }},
    {"hex100-colors", [](label name) { bench_coloring(name, hex_grid(100)); }},
    {"tet8m-laplace-f32", [](label name) { bench_laplace<float>(name, tet8m()); }},
    {"tet8m-elasticity-f32", [](label name) { bench_elasticity<float>(name, tet8m()); }},
    {"tet8m-values1-f32", [](label name) { bench_values<float, 1>(name, tet8m()); }},
    {"tet1m-shuffled-laplace", [](label name) { bench_laplace<double>(name, tet1m_shuffled()); }},
    {"tet1m-shuffled-values1", [](label name) { bench_values<double, 1>(name, tet1m_shuffled()); }},
    {"tet40k-laplace", [](label name) { bench_laplace<double>(name, tet40k()); }},
    {"tet40k-values1", [](label name) { bench_values<double, 1>(name, tet40k()); }},
    {"host-greedy-tet1m", [](label name) { bench_greedy(name, tet1m()); }},
    {"host-greedy-hex100", [](label name) { bench_greedy(name, hex_grid(100)); }},
    {"host-grow-tet1m", [](label name) { bench_grow(name, tet1m()); }},
    {"host-grow-tet8m", [](label name) { bench_grow(name, tet8m()); }},
    {"host-hex-forces", [](label name) { bench_cpu_forces(name, hex_grid(128)); }},
    {"host-hex-csr", [](label name) { bench_cpu_hex_matrix(name, hex_grid(64)); }},
    {"host-tet1m-csr", [](label name) { bench_cpu_tet_matrix(name, tet1m()); }},
    {"host-scatter-tet8m", [](label name) { bench_cpu_scatter(name, tet8m()); }},
};

void print_help() {
  puts("usage: colorsched-bench [OPTION]... [CASE]...\n"
       "Checks, then times, colorsched beside its rivals; every case if none is named.\n\n"
       "  --json            a line of JSON per measurement\n"
       "  --quick           only the baselines and colorsched\n"
       "  --only V1,V2,...  only these variants, and those that they need: `baseline` is the\n"
       "                    fastest of several, and planning is checked by a run\n"
       "  --gpu, --host     only the cases that run there\n"
       "  --tet1m FILE      the mesh from `make datasets` (datasets/large/tet1m.msh)\n"
       "  --tile-entries N  plan with this cap, not the default\n\ncases:");
  for (const bench_case &known : cases)
    printf("  %s\n", known.name);
}

bool on_host(label name) { return name.rfind("host-", 0) == 0; }

void choose_variants(const char *list) {
  std::istringstream names(std::string(list) + ",");
  for (std::string name; std::getline(names, name, ',');) {
    if (name.empty())
      give_up(COLORSCHED_ERROR_INVALID, "--only takes names of variants, with commas between");
    bench.only.insert(name);
  }
}

vector<bench_case> chosen_cases(char **names, char **end, int side) {
  vector<bench_case> chosen;
  if (names == end)
    chosen.assign(std::begin(cases), std::end(cases));
  for (; names != end; names++) {
    auto named = [&](const bench_case &known) { return !strcmp(known.name, *names); };
    const bench_case *found = std::find_if(std::begin(cases), std::end(cases), named);
    if (found == std::end(cases))
      give_up(COLORSCHED_ERROR_INVALID,
              std::string("no case is called ") + *names + "; see --help");
    chosen.push_back(*found);
  }
  auto elsewhere = [&](const bench_case &one) {
    return side && on_host(one.name) != (side == 'c');
  };
  chosen.erase(std::remove_if(chosen.begin(), chosen.end(), elsewhere), chosen.end());
  return chosen;
}

} // namespace

int main(int argc, char **argv) {
  const option options[] = {{"json", no_argument, nullptr, 'j'},
                            {"quick", no_argument, nullptr, 'q'},
                            {"gpu", no_argument, nullptr, 'g'},
                            {"host", no_argument, nullptr, 'c'},
                            {"tet1m", required_argument, nullptr, 'm'},
                            {"tile-entries", required_argument, nullptr, 't'},
                            {"only", required_argument, nullptr, 'o'},
                            {"help", no_argument, nullptr, 'h'},
                            {}};
  int side = 0;
  for (int letter; (letter = getopt_long(argc, argv, "h", options, nullptr)) != -1;) {
    char *rest = nullptr;
    bench.json |= letter == 'j';
    bench.quick |= letter == 'q';
    if (letter == 'g' || letter == 'c')
      side = letter;
    if (letter == 'o')
      choose_variants(optarg);
    if (letter == 'm')
      bench.tet1m = optarg;
    if (letter == 't')
      bench.tile_entries = strtoll(optarg, &rest, 10);
    if (rest && (*rest || bench.tile_entries < 1))
      give_up(COLORSCHED_ERROR_INVALID, "--tile-entries takes a positive number");
    if (letter == '?')
      return 2;
    if (letter == 'h') {
      print_help();
      return 0;
    }
  }
  vector<bench_case> chosen = chosen_cases(argv + optind, argv + argc, side);
  char gpu[256];
  colorsched_error no_gpu;
  if (!colorsched_device_query(COLORSCHED_CUDA, gpu, sizeof gpu, &no_gpu)) {
    bench.gpu = gpu;
    bench.copy_bytes_per_second = measure_copy_rate();
  }
  bool ran = false;
  for (const bench_case &one : chosen) {
    if (bench.gpu.empty() && !on_host(one.name)) {
      fprintf(stderr, "skipped %s: %s\n", one.name, no_gpu.message);
      continue;
    }
    try {
      one.run(one.name);
    } catch (const colorsched::error &error) {
      give_up(error.status, error.what());
    }
    ran = true;
  }
  for (const std::string &variant : bench.only)
    if (!bench.timed.count(variant))
      fprintf(stderr, "skipped %s: no case that ran has this variant\n", variant.c_str());
  return ran ? 0 : 3;
}
