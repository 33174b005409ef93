/* "Threads add into a huge sparse array and I cannot afford a copy per thread." A million entries
 * go into two billion rows, on the CPU and, where there is one, on the GPU. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for mmap's flags */
#include "../support/example.h"

#include <sys/mman.h>
#include <sys/resource.h>

/* The entries fall in windows all over the array, so that few of its pages become real memory. */
enum { N_ENTRIES = 1000000, N_ROWS = 2000000000, N_WINDOWS = 500, WINDOW = 4096 };
enum { PITCH = N_ROWS / N_WINDOWS, MIB = 1 << 20 };
static const size_t array_bytes = N_ROWS * sizeof(float);

static double peak_mib(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (double)usage.ru_maxrss / 1024;
}

static void copy(colorsched_device device, void *to, const void *from, int64_t count) {
  CHECK(colorsched_device_copy(device, to, from, count * sizeof(float), NULL, &error));
}

static void add_and_check(colorsched_device device, colorsched_plan *plan, const float *values,
                          float *array, const float *expected) {
  float *windows = zeros(N_WINDOWS * WINDOW, sizeof *windows);
  for (int i = 0; i < N_WINDOWS; i++)
    copy(device, array + i * PITCH, windows, WINDOW);
  colorsched_output out = colorsched_output_f32(array, 1);
  CHECK(colorsched_plan_scatter(plan, values, &out, NULL, &error));
  for (int i = 0; i < N_WINDOWS; i++)
    copy(device, windows + i * WINDOW, array + i * PITCH, WINDOW);
  expect(same_bits(windows, expected, sizeof(float[N_WINDOWS][WINDOW])),
         "%s: the sums equal the serial loop's", device == COLORSCHED_CPU ? "CPU" : "GPU");
}

static void on_cpu(colorsched_plan *plan, const float *values, const float *expected) {
  void *array = mmap(NULL, array_bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (array == MAP_FAILED)
    stop(__FILE__, __LINE__, "no address space for the array");
  madvise(array, array_bytes, MADV_NOHUGEPAGE);
  add_and_check(COLORSCHED_CPU, plan, values, array, expected);
  munmap(array, array_bytes);
}

static void on_gpu(colorsched_plan *plan, const float *values, const float *expected) {
  const colorsched_device gpu = COLORSCHED_CUDA;
  void *array;
  void *values_on_gpu;
  colorsched_error why_not;
  if (colorsched_device_query(gpu, NULL, 0, &why_not) ||
      colorsched_device_allocate(gpu, array_bytes, &array, &why_not)) {
    printf("GPU: skipped: %s\n", why_not.message);
    return;
  }
  CHECK(colorsched_device_allocate(gpu, N_ENTRIES * sizeof(float), &values_on_gpu, &error));
  copy(gpu, values_on_gpu, values, N_ENTRIES);
  add_and_check(gpu, plan, values_on_gpu, array, expected);
  colorsched_device_free(gpu, values_on_gpu);
  colorsched_device_free(gpu, array);
}

int main(void) {
  int32_t *rows = zeros(N_ENTRIES, sizeof *rows);
  float *values = zeros(N_ENTRIES, sizeof *values);
  float *expected = zeros(N_WINDOWS * WINDOW, sizeof *expected);
  for (int i = 0; i < N_ENTRIES; i++) {
    int32_t cell = random_below(N_WINDOWS * WINDOW);
    rows[i] = cell / WINDOW * PITCH + cell % WINDOW;
    values[i] = (float)(1 + random_below(1000)); /* whole numbers add exactly, in any order */
    expected[cell] += values[i];
  }

  double before = peak_mib();
  colorsched_sets sets = colorsched_sets_fixed_i32(N_ENTRIES, 1, rows, N_ROWS);
  colorsched_plan *plan = plan_with(&sets, NULL);
  on_cpu(plan, values, expected);
  double mib = peak_mib() - before;
  /* The bound leaves room for a sanitizer, which holds on to freed memory. */
  expect(mib < 256,
         "the plan and its call raised the peak memory by %.0f MiB, for an array of %zu MiB", mib,
         array_bytes / MIB);
  on_gpu(plan, values, expected);
  return finish();
}
