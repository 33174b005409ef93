#include "matrix.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

namespace {

// Keys ascend as the values lie: the right-hand side, and then the matrix in its storage.
struct triplets {
  const int *nodes;
  int arity, block, n_nodes;
  bool by_blocks;
  size_t n_matrices, n_vectors; // in scalars

  __device__ uint64_t key(size_t i) const {
    size_t size = static_cast<size_t>(arity) * block;
    if (i < n_vectors)
      return static_cast<uint64_t>(nodes[i / block]) * block + i % block;
    i -= n_vectors;
    uint64_t row = nodes[i / size / block];
    uint64_t column = nodes[i / size / size * arity + i % size / block];
    uint64_t a = i / size % block;
    uint64_t place =
        by_blocks ? (row * n_nodes + column) * block + a : (row * block + a) * n_nodes + column;
    return (place + n_nodes) * block + i % block;
  }
};

__global__ void list_keys(triplets all, uint64_t *keys) {
  if (global_thread() < all.n_vectors + all.n_matrices)
    keys[global_thread()] = all.key(global_thread());
}

struct plus {
  __device__ double operator()(double a, double b) const { return a + b; }
};

// The keys are made once. Each step computes the values, sorts them and sums the runs.
void measure_sort(const matrix_job &job, const triplets &all, const device_array<double> &values,
                  const gpu_work &fill) {
  int n = static_cast<int>(values.size());
  device_array<uint64_t> keys(n), sorted_keys(n), distinct(n);
  device_array<double> sorted(n);
  device_array<int> n_runs(1);
  list_keys<<<blocks_for(n), threads>>>(all, keys.get());
  int bits = 1 + static_cast<int>(2 * std::log2((all.n_nodes + 1.0) * all.block));
  auto sort = [&](void *spare, size_t &bytes, cudaStream_t stream) {
    must(cub::DeviceRadixSort::SortPairs(spare, bytes, keys.get(), sorted_keys.get(), values.get(),
                                         sorted.get(), n, 0, bits, stream));
  };
  auto reduce = [&](void *spare, size_t &bytes, cudaStream_t stream) {
    must(cub::DeviceReduce::ReduceByKey(spare, bytes, sorted_keys.get(), distinct.get(),
                                        sorted.get(), job.judged.out(), n_runs.get(), plus{}, n,
                                        stream));
  };
  size_t bytes[2] = {};
  sort(nullptr, bytes[0], nullptr);
  reduce(nullptr, bytes[1], nullptr);
  device_array<char> spare(std::max(bytes[0], bytes[1]));
  job.judged.measure_step("sort-step", [&](cudaStream_t stream) {
    fill(stream);
    sort(spare.get(), bytes[0], stream);
    reduce(spare.get(), bytes[1], stream);
  });
}

} // namespace

matrix_ptr make_matrix(const device_array<int> &nodes, const cells &mesh, int block,
                       colorsched_storage storage) {
  colorsched_sets sets = mesh.sets();
  sets.indices = nodes.get();
  sets.device = COLORSCHED_CUDA;
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  options.row_block = options.column_block = block;
  options.storage = storage;
  colorsched_matrix *matrix = nullptr;
  MUST(colorsched_matrix_create(&sets, nullptr, &options, &matrix, &error));
  return {matrix, colorsched_matrix_destroy};
}

void measure_assembly(const matrix_job &job, const variant_name &variant, const cells &mesh,
                      int block, const assemble_work &assemble) {
  if (!variant.needed())
    return;
  matrix_ptr matrix = make_matrix(device_array<int>(mesh.rows), mesh, block, job.storage);
  job.judged.measure_step(variant, [&](cudaStream_t stream) { assemble(matrix.get(), stream); });
}

void measure_matrix_from_memory(const matrix_job &job, int block, const fill_values &fill) {
  if (!wanted("matrix-planning") && !wanted("matrix-from-memory") && !wanted("sort-step"))
    return;
  const cells &mesh = job.mesh;
  device_array<int> nodes(mesh.rows);
  job.results.measure("matrix-planning", [&] {
    matrix_ptr made(nullptr, colorsched_matrix_destroy);
    return wall_microseconds(
        5, [&] { made = make_matrix(nodes, mesh, block, job.storage); }, [&] { made.reset(); });
  });
  size_t n_rows = mesh.rows.size() * block;
  triplets all{nodes.get(),
               mesh.arity,
               block,
               mesh.n_rows,
               job.storage == COLORSCHED_STORAGE_BSR,
               n_rows * mesh.arity * block,
               job.n_rhs ? n_rows : 0};
  device_array<double> values(all.n_vectors + all.n_matrices);
  element_values stored{values.get() + all.n_vectors, job.n_rhs ? values.get() : nullptr};
  fill(stored, nullptr);
  measure_assembly(job, {"matrix-from-memory", {}, "matrix-planning"}, mesh, block,
                   [&](colorsched_matrix *matrix, cudaStream_t stream) {
                     colorsched_assembly into =
                         colorsched_assembly_into(COLORSCHED_F64, job.values(), job.rhs());
                     MUST(colorsched_matrix_assemble(matrix, &into, stored.matrices, stored.vectors,
                                                     stream, &error));
                   });
  if (wanted("sort-step") && !bench.quick)
    measure_sort(job, all, values, [&](cudaStream_t stream) { fill(stored, stream); });
}

// Element matrices in memory, with a ninth corner that all elements share, as for a multiplier.
// `matrix-longest-sum` has that corner alone, and `matrix-without-hub` skips it.
void bench_hub_matrix(const std::string &name, const cells &mesh) {
  report results(name, bench.gpu);
  for (const char *variant : {"matrix-from-memory", "matrix-longest-sum", "matrix-without-hub"}) {
    bool has_mesh = strcmp(variant, "matrix-longest-sum") != 0;
    cells bordered{has_mesh ? mesh.arity + 1 : 1, mesh.n_rows + 1, {}, {}};
    for (auto cell = mesh.rows.begin(); cell != mesh.rows.end(); cell += mesh.arity) {
      bordered.rows.insert(bordered.rows.end(), cell, cell + bordered.arity - 1);
      bordered.rows.push_back(strcmp(variant, "matrix-without-hub") != 0 ? mesh.n_rows : -1);
    }
    cells slots = matrix_slots(bordered);
    vector<double> values = noisy<double>(slots.rows.size(), 1);
    vector<double> expected(slots.n_rows);
    for (size_t i = 0; i < values.size(); i++)
      if (slots.rows[i] >= 0)
        expected[slots.rows[i]] += values[i];
    judge<double> judged(results, vector<double>(slots.n_rows), expected);
    device_array<double> matrices(values);
    matrix_job job{results, judged, bordered, COLORSCHED_STORAGE_CSR, 0};
    measure_assembly(
        job, variant, bordered, 1, [&](colorsched_matrix *matrix, cudaStream_t stream) {
          colorsched_assembly into =
              colorsched_assembly_into(COLORSCHED_F64, job.values(), nullptr);
          MUST(colorsched_matrix_assemble(matrix, &into, matrices.get(), nullptr, stream, &error));
        });
  }
  results.print();
}
