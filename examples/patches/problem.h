/* "Overlapping (2K+1)x(2K+1) patches are summed into a matrix and updates get lost." Each patch is
 * a box, given by its center alone. */
#include "../support/example.h"

enum { NX = 200, NY = 150, K = 7, SPAN = 2 * K + 1, N_PATCHES = 2000 };
enum { N_PIXELS = NX * NY, N_VALUES = N_PATCHES * SPAN * SPAN };

/* x and y count from the patch's first cell. Whole numbers add exactly, in any order. */
HOST_DEVICE static inline float patch_value(float amplitude, int x, int y) {
  return amplitude * (float)((K + 1 - abs(x - K)) * (1 + y));
}

typedef struct patches {
  int32_t *centers; /* x and y */
  float *amplitude;
  float *values; /* every cell of every patch, x fastest */
} patches;

static inline patches random_patches(void) {
  patches made = {(int32_t *)zeros(2 * N_PATCHES, sizeof(int32_t)),
                  (float *)zeros(N_PATCHES, sizeof(float)),
                  (float *)zeros(N_VALUES, sizeof(float))};
  for (int patch = 0; patch < N_PATCHES; patch++) {
    made.centers[2 * patch] = random_below(NX);
    made.centers[2 * patch + 1] = random_below(NY);
    made.amplitude[patch] = (float)(1 + random_below(100));
  }
  for (int i = 0; i < N_VALUES; i++)
    made.values[i] = patch_value(made.amplitude[i / (SPAN * SPAN)], i % SPAN, i / SPAN % SPAN);
  return made;
}

static inline colorsched_sets patch_sets(const int32_t *centers, bool periodic) {
  const int64_t grid[2] = {NX, NY};
  colorsched_sets sets = colorsched_sets_patches_i32(N_PATCHES, 2, centers, grid, K);
  sets.periodic[0] = sets.periodic[1] = periodic;
  return sets;
}

static inline void check_image(const char *way, patches all, bool periodic, const float *image) {
  float *serial = (float *)zeros(N_PIXELS, sizeof *serial);
  for (int i = 0; i < N_VALUES; i++) {
    const int32_t *center = all.centers + 2 * (i / (SPAN * SPAN));
    int x = center[0] + i % SPAN - K;
    int y = center[1] + i / SPAN % SPAN - K;
    if (periodic || (x >= 0 && x < NX && y >= 0 && y < NY))
      serial[(x + NX) % NX + NX * ((y + NY) % NY)] += all.values[i];
  }
  expect(same_bits(image, serial, N_PIXELS * sizeof *image),
         "%s patches %s equal the serial loop's", periodic ? "periodic" : "clipped", way);
}
