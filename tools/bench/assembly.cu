// A matrix and its right-hand side in one pass, from the nodes: colorsched::assemble against the
// same element code on atomics.
#include "heavy_elements.h"
#include "judge.cuh"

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

  BOTH int slot(const int *nodes, int r, int c) const {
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
  BOTH int slot(const int *nodes, int r, int c) const { return find(nodes[r], nodes[c]); }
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
      unrolled<8>(
          [&](int r) { unrolled<8>([&](int c) { slots[r][c] = layout.slot(nodes, r, c); }); });
    mine.each_corner([&](int r) {
      unrolled<8>([&](int c) {
        mine.add(out[mesh.n_nodes + (SlotsFirst ? slots[r][c] : layout.slot(nodes, r, c))],
                 element.entry(r, c));
      });
      mine.add(out[nodes[r]], element.load[r]);
    });
  }
};

// Elasticity under gravity, in scalar CSR. A warp takes an element, and a lane one column of it.
struct elasticity_code {
  using other_form = elasticity_code;
  using team = warp_team;
  hex_mesh mesh;
  compressed_rows pattern;
  double *out;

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

  template <class Assembler> BOTH void run(int cell, Assembler &mine) const {
    constexpr double lambda_over_mu = 1.5;
#ifdef __CUDA_ARCH__
    __shared__ tabulated tables[threads / 32];
    tabulated &table = tables[threadIdx.x / 32];
#else
    tabulated table;
#endif
    mine.share(8, [&](int point) { tabulate(mesh, cell, point, table); });
    mine.sync();
    mine.each_corner([&](int r) {
      int row = 3 * mesh.node(cell, r);
      mine.share(24, [&](int column) {
        int b = column % 3;
        int place = pattern.find(row, 3 * mesh.node(cell, column / 3) + b) - pattern.row_start[row];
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
        unrolled<3>([&](int a) {
          mine.add(out[3 * mesh.n_nodes + pattern.row_start[row + a] + place], sums[a]);
        });
        if (column == 0)
          mine.add(out[row + 2], -load);
      });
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

template <class Code, class Layout>
void compare(const std::string &name, const hex_problem &problem, size_t n_out, Layout on_host,
             Layout on_device, double seconds_so_far) {
  constexpr int team_size = Code::team::size();
  vector<double> before = noisy<double>(n_out, 2);
  vector<double> expected = before;
  unordered<typename Code::team> serially;
  for (int cell = 0; cell < problem.sets.size(); cell++)
    Code{problem.host.mesh(), on_host, expected.data()}.run(cell, serially);
  report results(name, bench.gpu);
  judge<double> judged(results, before, expected);
  Code code{problem.on_device(), on_device, judged.out()};
  auto atomically = [&](const std::string &variant, auto form) {
    for (int block : {64, 128, threads})
      judged.measure(for_baseline(variant + std::to_string(block)), [&](cudaStream_t stream) {
        assemble_atomically<<<(problem.sets.size() * team_size + block - 1) / block, block, 0,
                              stream>>>(form);
      });
  };
  atomically("atomics-", code);
  if constexpr (!std::is_same_v<Code, typename Code::other_form>)
    atomically("atomics-late-slots-", typename Code::other_form{code.mesh, on_device, code.out});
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

template <class Code> void compare_on_csr(const std::string &name, const cells &mesh, int block) {
  stopwatch watch;
  matrix_ptr matrix = make_pattern(mesh, block);
  double seconds = watch.seconds();
  colorsched_csr csr = colorsched_csr_defaults();
  MUST(colorsched_matrix_pattern(matrix.get(), &csr, &error));
  compressed_rows pattern{static_cast<const int *>(csr.offsets),
                          static_cast<const int *>(csr.columns)};
  device_array<int> row_start({pattern.row_start, pattern.row_start + csr.n_rows + 1});
  device_array<int> columns({pattern.columns, pattern.columns + pattern.row_start[csr.n_rows]});
  compare<Code>(name, hex_problem(mesh), csr.n_rows + columns.size(), pattern,
                compressed_rows{row_start.get(), columns.get()}, seconds);
}

} // namespace

void bench_hex_matrix(const std::string &name, const cells &grid) {
  diagonals layout{grid.n_rows};
  compare<diffusion_code<diagonals>>(name, hex_problem(grid), 28 * static_cast<size_t>(grid.n_rows),
                                     layout, layout, 0);
}

void bench_hex_csr(const std::string &name, const cells &mesh) {
  compare_on_csr<diffusion_code<compressed_rows>>(name, mesh, 1);
}

void bench_hex_elasticity(const std::string &name, const cells &mesh) {
  compare_on_csr<elasticity_code>(name, mesh, 3);
}
