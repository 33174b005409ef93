// colorsched_fetch_rows on the GPU.
#include "gpu/support.cuh"
#include "support/fetch_case.h"

START_TEST(each_entry_gets_its_row) { assert_fetch_is_serial(COLORSCHED_CUDA, _i); }
END_TEST

__global__ void find_wrong(const char *rows, const int *indices, int64_t row_bytes, int64_t n,
                           const char *values, unsigned *is_wrong) {
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    if (values[i] != rows[indices[i / row_bytes] * row_bytes + i % row_bytes])
      atomicOr(is_wrong, 1);
}

// Rows of an odd size are copied byte by byte, so these are over 2^32 words.
START_TEST(a_graph_fetches_more_words_than_32_bits_count) {
  constexpr int64_t row_bytes = 4099, n_entries = 1 << 20, n_rows = 101;
  std::vector<char> bytes(n_rows * row_bytes);
  std::vector<int> listed(n_entries);
  uint64_t state = 1;
  for (char &byte : bytes)
    byte = static_cast<char>(random_next(&state));
  for (int &index : listed)
    index = static_cast<int>(random_below(&state, n_rows));
  const unsigned none = 0;
  on_gpu<char> rows(bytes.data(), bytes.size()), values(nullptr, n_entries * row_bytes);
  on_gpu<int> indices(listed.data(), n_entries);
  on_gpu<unsigned> is_wrong(&none, 1);
  colorsched_sets sets = colorsched_sets_fixed_i32(n_entries, 1, indices.get(), n_rows);
  sets.device = COLORSCHED_CUDA;
  colorsched_fetch_options options = colorsched_fetch_options_defaults();
  options.row_bytes = row_bytes;
  through_a_graph([&](cudaStream_t stream) {
    ASSERT_OK(colorsched_fetch_rows(&sets, &options, rows.get(), values.get(), stream, &error));
  });
  find_wrong<<<1024, 256>>>(rows.get(), indices.get(), row_bytes, n_entries * row_bytes,
                            values.get(), is_wrong.get());
  ck_assert(is_wrong.equals(&none));
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu fetch", &tests);
  tcase_add_loop_test(tests, each_entry_gets_its_row, 0, 2 * seeds(100));
  TCase *large = tcase_create("large");
  tcase_set_tags(large, "slow");
  tcase_add_test(large, a_graph_fetches_more_words_than_32_bits_count);
  suite_add_tcase(suite, large);
  return suite;
}
