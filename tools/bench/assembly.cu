// A matrix and its right-hand side in one pass: a matrix's own call, and `assemble` on a runner,
// against the same element code on atomics.
#include "matrix.cuh"

namespace {

using colorsched::thread_team;
using colorsched::warp_team;

// In place of an assembler: on a GPU for the baseline, and on the host for the serial loop.
template <class Team, class Add = atomic_add> struct unordered : Team {
  Add on_gpu;

  template <class Write> BOTH void each_corner(const Write &write) const { unrolled<8>(write); }

  BOTH void add(double &cell, double value) const {
#ifdef __CUDA_ARCH__
    on_gpu(&cell, value);
#else
    cell += value;
#endif
  }
};

// The 27 diagonals of a grid's matrix, one after another. Atomics on these are coalesced, and need
// no table and no search.
struct diagonals {
  int n_nodes;

  BOTH int slot(int /*cell*/, const int *nodes, int r, int c) const {
    auto step = [&](int axis) { return (side_of(c, axis) - side_of(r, axis)) / 2 + 1; };
    return (step(0) + 3 * step(1) + 9 * step(2)) * n_nodes + nodes[r];
  }
};

struct compressed_rows {
  const int *row_start;
  const int *columns;

  BOTH int find(int row, int column) const {
    return colorsched_csr_find(row_start, columns, row, column);
  }
  BOTH int slot(int /*cell*/, const int *nodes, int r, int c) const {
    return find(nodes[r], nodes[c]);
  }

  // With three dofs to a node: one column's slots, in the rows of corner `r`.
  BOTH void slots(const hex_mesh &mesh, int cell, int r, int column, int *found) const {
    int row = 3 * mesh.node(cell, r);
    int place = find(row, 3 * mesh.node(cell, column / 3) + column % 3) - row_start[row];
    unrolled<3>([&](int a) { found[a] = row_start[row + a] + place; });
  }
};

// Slots that are known beforehand, laid out so that a warp reads neighbors.
struct slots_by_entry {
  const int *table;
  int n_cells;

  BOTH int slot(int cell, const int * /*nodes*/, int r, int c) const {
    return table[(8 * r + c) * n_cells + cell];
  }
};

struct slots_by_element {
  const int *table;

  BOTH void slots(const hex_mesh & /*mesh*/, int cell, int r, int column, int *found) const {
    unrolled<3>([&](int a) { found[a] = table[(24 * cell + 3 * r + a) * 24 + column]; });
  }
};

// Only the first slot of each block, and how far its rows lie apart.
struct slots_by_block {
  const int2 *table;

  BOTH void slots(const hex_mesh & /*mesh*/, int cell, int r, int column, int *found) const {
    int2 block = table[(8 * cell + r) * 8 + column / 3];
    unrolled<3>([&](int a) { found[a] = block.x + a * block.y + column % 3; });
  }
};

// `out` holds the right-hand side, and then the matrix.
template <class Layout, bool SlotsFirst = true> struct diffusion_code {
  using other_form = diffusion_code<Layout, false>; // which atomics may prefer
  using team = thread_team;
  hex_mesh mesh;
  Layout layout;
  double *out;

  template <class Assembler> BOTH void run(int cell, Assembler &mine) const {
    hex_diffusion element(mesh, cell);
    int nodes[8];
    unrolled<8>([&](int c) { nodes[c] = mesh.node(cell, c); });
    int slots[8][8] = {};
    if constexpr (SlotsFirst)
      unrolled<8>([&](int r) {
        unrolled<8>([&](int c) { slots[r][c] = layout.slot(cell, nodes, r, c); });
      });
    mine.each_corner([&](int r) {
      unrolled<8>([&](int c) {
        mine.add(out[mesh.n_nodes + (SlotsFirst ? slots[r][c] : layout.slot(cell, nodes, r, c))],
                 element.entry(r, c));
      });
      mine.add(out[nodes[r]], element.load[r]);
    });
  }
};

// Elasticity under gravity. A warp takes an element, and a lane one column of it.
struct elasticity_matrix {
  static constexpr int nodes = 8, block = 3;
  using team = warp_team;
  hex_mesh mesh;

  struct tabulated {
    double gradient[8][8][3]; // by point, corner and axis
    double load[8][8];
    double weight[8];
  };

  BOTH static void tabulate(const hex_mesh &mesh, int cell, int number, tabulated &table) {
    vec3 at[8];
    unrolled<8>([&](int c) { at[c] = mesh.at(mesh.xyz, mesh.node(cell, c)); });
    hex_point point(at, number);
    table.weight[number] = point.weight;
    unrolled<8>([&](int c) {
      table.load[number][c] = point.weight * point.value[c];
      unrolled<3>([&](int axis) { table.gradient[number][c][axis] = point.gradient[c][axis]; });
    });
  }

  // `each_corner(visit)` goes through the corners, and `write(corner, column, sums, load)` takes
  // that corner's three rows.
  template <class Corners, class Write>
  BOTH void integrate(int cell, const Corners &each_corner, const Write &write) const {
    constexpr double lambda_over_mu = 1.5;
#ifdef __CUDA_ARCH__
    __shared__ tabulated tables[threads / 32];
    tabulated &table = tables[threadIdx.x / 32];
#else
    tabulated table;
#endif
    team::share(8, [&](int point) { tabulate(mesh, cell, point, table); });
    team::sync();
    each_corner([&](int r) {
      team::share(24, [&](int column) {
        int b = column % 3;
        double sums[3] = {};
        double load = 0;
        for (int point = 0; point < 8; point++) {
          const double *u = table.gradient[point][r];
          const double *v = table.gradient[point][column / 3];
          double both = u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
          load += table.load[point][r];
          unrolled<3>([&](int a) {
            sums[a] += table.weight[point] *
                       (lambda_over_mu * u[a] * v[b] + u[b] * v[a] + (a == b ? both : 0));
          });
        }
        write(r, column, sums, load);
      });
    });
  }

  template <class Add> BOTH void evaluate(int cell, Add &add) const {
    integrate(
        cell, [](const auto &visit) { unrolled<8>(visit); },
        [&](int r, int column, const double *sums, double load) {
          unrolled<3>([&](int a) { add(3 * r + a, column, sums[a]); });
          if (column < 3)
            add(3 * r + column, column == 2 ? -load : 0);
        });
  }
};

// In scalar CSR.
template <class Layout> struct elasticity_code {
  using other_form = elasticity_code;
  using team = warp_team;
  hex_mesh mesh;
  Layout layout;
  double *out;

  template <class Assembler> BOTH void run(int cell, Assembler &mine) const {
    elasticity_matrix{mesh}.integrate(
        cell, [&](const auto &visit) { mine.each_corner(visit); },
        [&](int r, int column, const double *sums, double load) {
          int slots[3];
          layout.slots(mesh, cell, r, column, slots);
          unrolled<3>([&](int a) { mine.add(out[3 * mesh.n_nodes + slots[a]], sums[a]); });
          if (column == 0)
            mine.add(out[3 * mesh.node(cell, r) + 2], -load);
        });
  }
};

template <class Code> struct assembled {
  Code code;
  __device__ void operator()(int cell, colorsched::assembler<8, typename Code::team> &mine) const {
    code.run(cell, mine);
  }
};

template <class Code, class Add = atomic_add>
__global__ void assemble_atomically(const __grid_constant__ Code code, Add add = {}) {
  int cell = static_cast<int>((blockIdx.x * blockDim.x + threadIdx.x) / Code::team::size());
  unordered<typename Code::team, Add> mine{{}, add};
  if (cell < code.mesh.n_cells)
    code.run(cell, mine);
}

// A warp swaps each row, so that neighboring lanes hit one row. The slots go by row, cell and
// column.
__global__ void diffuse_transposed(const __grid_constant__ hex_mesh mesh,
                                   const int *__restrict__ slots, double *out) {
  __shared__ double swapped[threads][9];
  int cell = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  int lane = cell % 32;
  hex_diffusion element(mesh, min(cell, mesh.n_cells - 1));
  unrolled<8>([&](int r) {
    __syncwarp();
    unrolled<8>([&](int c) { swapped[threadIdx.x][c] = element.entry(r, c); });
    __syncwarp();
    unrolled<8>([&](int round) {
      int i = 32 * round + lane;
      if (cell - lane + i / 8 < mesh.n_cells)
        atomicAdd(out + mesh.n_nodes + slots[(r * mesh.n_cells + cell - lane) * 8 + i],
                  swapped[threadIdx.x - lane + i / 8][i % 8]);
    });
    if (cell < mesh.n_cells)
      atomicAdd(out + mesh.node(cell, r), element.load[r]);
  });
}

template <class Code>
void measure_atomics(judge<double> &judged, const std::string &name, const Code &code) {
  for (int block : {64, 128, threads})
    judged.measure_baselines(name + "-" + std::to_string(block), [&](cudaStream_t stream) {
      assemble_atomically<<<(code.mesh.n_cells * Code::team::size() + block - 1) / block, block, 0,
                            stream>>>(code);
    });
  if constexpr (!std::is_same_v<Code, typename Code::other_form>)
    measure_atomics(judged, name + "-late-slots",
                    typename Code::other_form{code.mesh, code.layout, code.out});
}

void measure_known_slots(judge<double> &judged, const vector<int> &slots,
                         diffusion_matrix element) {
  const hex_mesh &mesh = element.mesh;
  device_array<int> by_entry(by_component(slots, 64));
  measure_atomics(
      judged, "known-atomics",
      diffusion_code<slots_by_entry>{mesh, {by_entry.get(), mesh.n_cells}, judged.out()});
  vector<int> rows(slots.size() / 8);
  for (size_t i = 0; i < rows.size(); i++)
    rows[i] = static_cast<int>(i % mesh.n_cells * 8 + i / mesh.n_cells);
  device_array<int> by_row(permuted(slots, 8, rows));
  for (int block : {64, 128, threads})
    judged.measure_baselines(
        "known-transposed-atomics-" + std::to_string(block), [&](cudaStream_t stream) {
          diffuse_transposed<<<(mesh.n_cells + block - 1) / block, block, 0, stream>>>(
              mesh, by_row.get(), judged.out());
        });
}

void measure_known_slots(judge<double> &judged, const vector<int> &slots,
                         elasticity_matrix element) {
  device_array<int> all(slots);
  measure_atomics(judged, "known-atomics",
                  elasticity_code<slots_by_element>{element.mesh, {all.get()}, judged.out()});
  vector<int2> blocks(slots.size() / 9);
  for (size_t i = 0; i < blocks.size(); i++) {
    const int *first = &slots[i / 8 * 72 + i % 8 * 3];
    blocks[i] = {first[0], first[24] - first[0]};
  }
  device_array<int2> few(blocks);
  measure_atomics(judged, "known-block-atomics",
                  elasticity_code<slots_by_block>{element.mesh, {few.get()}, judged.out()});
}

// A mesh on both devices.
struct hex_problem {
  const cells &sets;
  hex_fields host;
  device_array<int> corners;
  device_array<double> xyz;

  explicit hex_problem(const cells &mesh)
      : sets(mesh), host(mesh), corners(host.corners), xyz(host.xyz) {}
  hex_mesh on_device() const { return {sets.size(), sets.n_rows, corners.get(), xyz.get()}; }
};

// `more(results, judged)` adds what only some layouts have.
template <class Code, class Layout, class More>
void compare(const std::string &name, const hex_problem &problem, size_t n_out, Layout on_host,
             Layout on_device, double seconds_so_far, const More &more) {
  constexpr int team_size = Code::team::size();
  vector<double> before = noisy<double>(n_out, 2);
  vector<double> expected = before;
  unordered<typename Code::team> serially;
  for (int cell = 0; cell < problem.sets.size(); cell++)
    Code{problem.host.mesh(), on_host, expected.data()}.run(cell, serially);
  report results(name, bench.gpu);
  judge<double> judged(results, before, expected);
  Code code{problem.on_device(), on_device, judged.out()};
  measure_atomics(judged, "atomics", code);
  more(results, judged);
  int64_t degree = problem.sets.highest_degree();
  for (int block : {64, 128, threads})
    judged.measure_adds(
        "atomics-" + std::to_string(block), degree, [&](auto add, cudaStream_t stream) {
          assemble_atomically<<<(problem.sets.size() * team_size + block - 1) / block, block, 0,
                                stream>>>(code, add);
        });
  lazy_runner runner([&] {
    return make_runner(
        problem.sets.sets(),
        on_gpu<double>(1, team_size == 1 ? COLORSCHED_USE_ASSEMBLE : COLORSCHED_USE_TEAM_ASSEMBLE));
  });
  results.set_costs(seconds_so_far + planning_seconds(runner),
                    static_cast<double>(problem.corners.bytes() + problem.xyz.bytes() +
                                        2 * n_out * sizeof(double)));
  judged.measure("colorsched", [&](cudaStream_t stream) {
    MUST(colorsched::assemble(runner->get(), assembled<Code>{code}, stream, &error));
  });
  results.print();
}

template <class Code, class Element>
void compare_on_csr(const std::string &name, const cells &mesh) {
  constexpr int block = Element::block;
  stopwatch watch;
  matrix_ptr matrix = make_pattern(mesh, block);
  double seconds = watch.seconds();
  colorsched_csr csr = colorsched_csr_defaults();
  MUST(colorsched_matrix_pattern(matrix.get(), &csr, &error));
  compressed_rows pattern{static_cast<const int *>(csr.offsets),
                          static_cast<const int *>(csr.columns)};
  device_array<int> row_start({pattern.row_start, pattern.row_start + csr.n_rows + 1});
  device_array<int> columns({pattern.columns, pattern.columns + pattern.row_start[csr.n_rows]});
  hex_problem problem(mesh);
  auto more = [&](report &results, judge<double> &judged) {
    Element element{problem.on_device()};
    measure_known_slots(judged, matrix_slots(mesh, block).rows, element);
    matrix_job job{results, judged, mesh, COLORSCHED_STORAGE_CSR, block * mesh.n_rows};
    lazy<Element> code([&] { return element; });
    measure_matrix<false>(job, "matrix", mesh, code);
    measure_matrix_from_memory(job, code);
  };
  compare<Code>(name, problem, csr.n_rows + columns.size(), pattern,
                compressed_rows{row_start.get(), columns.get()}, seconds, more);
}

} // namespace

void bench_hex_matrix(const std::string &name, const cells &grid) {
  diagonals layout{grid.n_rows};
  compare<diffusion_code<diagonals>>(name, hex_problem(grid), 28 * static_cast<size_t>(grid.n_rows),
                                     layout, layout, 0, [](report &, judge<double> &) {});
}

void bench_hex_csr(const std::string &name, const cells &mesh) {
  compare_on_csr<diffusion_code<compressed_rows>, diffusion_matrix>(name, mesh);
}

void bench_hex_elasticity(const std::string &name, const cells &mesh) {
  compare_on_csr<elasticity_code<compressed_rows>, elasticity_matrix>(name, mesh);
}
