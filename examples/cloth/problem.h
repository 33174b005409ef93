/* A square cloth, pinned along one edge, swings down from the horizontal. Each link between two
 * points reads and moves both, which no atomic can do. */
#include "../support/example.h"

enum { SIDE = 12, N_POINTS = SIDE * SIDE, N_LINKS = 2 * SIDE * (SIDE - 1), STEPS = 500 };
#define SPACING (1.0 / (SIDE - 1))
#define TIME_STEP 0.004
#define GRAVITY 10.0
#define DAMPING 0.975

/* The first SIDE points are pinned. A link lists them all the same, since it reads them. */
HOST_DEVICE static inline double inverse_mass(int point) { return point < SIDE ? 0 : 1; }

static inline int32_t *cloth_links(void) {
  int32_t *ends = (int32_t *)zeros(2 * N_LINKS, sizeof *ends);
  for (int point = 0, n = 0; point < N_POINTS; point++) {
    if (point % SIDE) {
      ends[n++] = point - 1;
      ends[n++] = point;
    }
    if (point >= SIDE) {
      ends[n++] = point - SIDE;
      ends[n++] = point;
    }
  }
  return ends;
}

static inline double *flat_cloth(double along_y, double along_z) {
  double *x = (double *)zeros(3 * N_POINTS, sizeof *x);
  for (int point = 0; point < N_POINTS; point++) {
    const int line = point / SIDE;
    x[3 * point] = SPACING * (point % SIDE);
    x[3 * point + 1] = SPACING * line * along_y;
    x[3 * point + 2] = SPACING * line * along_z;
  }
  return x;
}

HOST_DEVICE static inline void move_point(double *x, double *previous, int point) {
  for (int i = 3 * point; i < 3 * point + 3; i++) {
    double fall = i % 3 == 2 ? GRAVITY * TIME_STEP * TIME_STEP : 0;
    double next = x[i] + inverse_mass(point) * (DAMPING * (x[i] - previous[i]) - fall);
    previous[i] = x[i];
    x[i] = next;
  }
}

/* Moves a link's two points, `a` and `b`, until it has its rest length. */
HOST_DEVICE static inline void restore_length(const int32_t *ends, double *a, double *b) {
  const double share_a = inverse_mass(ends[0]);
  const double share_b = inverse_mass(ends[1]);
  if (share_a + share_b == 0)
    return;
  const double gap[3] = {b[0] - a[0], b[1] - a[1], b[2] - a[2]};
  double length = sqrt(gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2]);
  double excess = (length - SPACING) / (length * (share_a + share_b));
  for (int axis = 0; axis < 3; axis++) {
    a[axis] += share_a * excess * gap[axis];
    b[axis] -= share_b * excess * gap[axis];
  }
}

static inline void restore_links(const int32_t *ends, const int32_t *links, int32_t n, double *x) {
  for (int32_t i = 0; i < n; i++) {
    const int32_t *pair = ends + 2 * links[i];
    restore_length(pair, x + 3 * pair[0], x + 3 * pair[1]);
  }
}

/* The GPU's bits equal the host's only if neither compiler fuses multiplies and adds. */
static inline void check_cloth(const int32_t *ends, const int32_t *order, const double *x) {
  double distance = largest_difference(x, flat_cloth(0, -1), 3 * N_POINTS);
  expect(distance < 0.03, "the cloth hangs straight down, to within %.3f", distance);
  double *serial = flat_cloth(1, 0);
  double *previous = flat_cloth(1, 0);
  for (int step = 0; step < STEPS; step++) {
    for (int point = 0; point < N_POINTS; point++)
      move_point(serial, previous, point);
    restore_links(ends, order, N_LINKS, serial);
  }
  expect(same_bits(x, serial, sizeof(double[N_POINTS][3])),
         "it has the bits of a serial loop in the plan's order");
}
