// Living in someone else's program: its pending errors, and its cache preference.
#include "gpu/support.cuh"
#include "support/order_free_case.h"
#include "support/quick_case.h"

namespace {

__global__ void with_shared_memory() {}

void use_the_library(uint64_t seed) {
  sample made = sample_grid(3, 24, true);
  colorsched_plan *plan = plan_with(&made.sets, options_for(COLORSCHED_GROW));
  assert_engines_agree(&made, plan, COLORSCHED_CUDA, seed);
  assert_quick_agrees(&made, options_for(COLORSCHED_QUICK), COLORSCHED_CUDA, seed);
  assert_matrices_agree(COLORSCHED_CUDA, seed);
  assert_order_free_faults(COLORSCHED_CUDA, 8);
  colorsched_plan_destroy(plan);
  sample_free(&made);
}

} // namespace

START_TEST(a_pending_error_stays_the_callers) {
  ck_assert_int_eq(cudaSetDevice(4096), cudaErrorInvalidDevice);
  use_the_library(1);
  ck_assert_int_eq(cudaGetLastError(), cudaErrorInvalidDevice);
}
END_TEST

// The benchmark has the times. Here as many blocks must fit as without the preference.
START_TEST(a_cache_preference_takes_no_shared_memory) {
  const void *kernel = reinterpret_cast<const void *>(with_shared_memory);
  for (int bytes : {0, 3000, 9000, 40000}) {
    int blocks[2] = {};
    for (int prefers : {0, 1}) {
      ASSERT_CUDA(
          cudaDeviceSetCacheConfig(prefers ? cudaFuncCachePreferL1 : cudaFuncCachePreferNone));
      ASSERT_CUDA(colorsched::detail::keep_shared_memory(kernel, 32, bytes));
      ASSERT_CUDA(
          cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks + prefers, kernel, 32, bytes));
    }
    ck_assert_int_eq(blocks[1], blocks[0]);
  }
  use_the_library(2);
  cudaFuncCache preference = cudaFuncCachePreferNone;
  ASSERT_CUDA(cudaDeviceGetCacheConfig(&preference));
  ck_assert_int_eq(preference, cudaFuncCachePreferL1);
  ASSERT_CUDA(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
}
END_TEST

// Far more elements than rows, in mixed sets.
START_TEST(a_matrix_of_many_mixed_elements_is_built) {
  constexpr int n = 400000, n_rows = 20000;
  std::vector<int> cells(4 * n), offsets(n + 1);
  for (int i = 0; i < 4 * n; i++)
    cells[i] = (i / 80 + i % 4) % n_rows;
  for (int e = 0; e <= n; e++)
    offsets[e] = 4 * e;
  on_gpu<int> indices(cells.data(), cells.size()), starts(offsets.data(), offsets.size());
  colorsched_sets sets = colorsched_sets_mixed_i32(n, starts.get(), indices.get(), n_rows);
  sets.device = COLORSCHED_CUDA;
  colorsched_matrix *matrix = nullptr;
  colorsched_sets slots;
  ASSERT_OK(colorsched_matrix_create(&sets, nullptr, nullptr, &matrix, &error));
  ASSERT_OK(colorsched_matrix_slots(matrix, &slots, &error));
  ck_assert_int_eq(slots.n_rows, 7 * n_rows);
  colorsched_matrix_destroy(matrix);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu in a host program", &tests);
  tcase_add_test(tests, a_cache_preference_takes_no_shared_memory);
  tcase_add_test(tests, a_matrix_of_many_mixed_elements_is_built);
  TCase *failing = tcase_create("failing");
  tcase_set_tags(failing, "slow"); // and compute-sanitizer would count it as an error
  tcase_add_test(failing, a_pending_error_stays_the_callers);
  suite_add_tcase(suite, failing);
  return suite;
}
