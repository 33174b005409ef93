/* A cloud of discs collapses on itself. Each step finds the pairs that touch, colors them anew, and
 * pushes them apart pair by pair. */
#include "../support/example.h"

/* A disc has SLOTS places for contacts with later discs; the unused ones list -1. So the order of
 * the contacts depends on the positions alone, which it would not with an atomic counter. */
enum { SIDE = 45, N_DISCS = SIDE * SIDE, SLOTS = 8, N_CONTACTS = SLOTS * N_DISCS };
enum { STEPS = 20, SWEEPS = 8 };
#define DIAMETER 1.0
#define REACH (1.1 * DIAMETER) /* also lists pairs that the sweeps may push together */

typedef struct cloud {
  double x[2 * N_DISCS];
  double previous[2 * N_DISCS];
  int32_t pairs[STEPS][2 * N_CONTACTS]; /* each step's are kept, for the checks */
} cloud;

static inline cloud *copy_of(const cloud *discs) {
  return (cloud *)memcpy(zeros(1, sizeof *discs), discs, sizeof *discs);
}

static inline const cloud *loose_cloud(void) {
  cloud *discs = (cloud *)zeros(1, sizeof *discs);
  for (int i = 0; i < 2 * N_DISCS; i++) {
    const int line = i % 2 ? i / 2 / SIDE : i / 2 % SIDE;
    const double velocity = 0.008 * (0.5 * SIDE - line) + 0.001 * (random_below(101) - 50);
    discs->x[i] = 1.15 * line + 0.001 * random_below(100);
    discs->previous[i] = discs->x[i] - velocity;
  }
  return discs;
}

HOST_DEVICE static inline void move_disc(cloud *discs, int disc) {
  for (int i = 2 * disc; i < 2 * disc + 2; i++) {
    const double next = 2 * discs->x[i] - discs->previous[i];
    discs->previous[i] = discs->x[i];
    discs->x[i] = next;
  }
}

HOST_DEVICE static inline double squared_distance(const double *a, const double *b) {
  return (b[0] - a[0]) * (b[0] - a[0]) + (b[1] - a[1]) * (b[1] - a[1]);
}

/* It tries every later disc; a large cloud would look in a grid. */
HOST_DEVICE static inline void find_contacts(const double *x, int disc, int32_t *pairs) {
  int32_t *next = pairs + 2 * SLOTS * disc;
  const int32_t *end = next + 2 * SLOTS;
  for (int other = disc + 1; other < N_DISCS && next < end; other++)
    if (squared_distance(x + 2 * disc, x + 2 * other) < REACH * REACH) {
      *next++ = disc;
      *next++ = other;
    }
  while (next < end)
    *next++ = -1;
}

HOST_DEVICE static inline void push_apart(double *a, double *b) {
  const double distance = sqrt(squared_distance(a, b));
  if (distance >= DIAMETER || distance == 0)
    return;
  for (int axis = 0; axis < 2; axis++) {
    const double push = (b[axis] - a[axis]) * (DIAMETER - distance) / (2 * distance);
    a[axis] -= push;
    b[axis] += push;
  }
}

static inline const cloud *run_serially(cloud *discs) {
  for (int step = 0; step < STEPS; step++) {
    int32_t *pairs = discs->pairs[step];
    for (int disc = 0; disc < N_DISCS; disc++)
      move_disc(discs, disc);
    for (int disc = 0; disc < N_DISCS; disc++)
      find_contacts(discs->x, disc, pairs);
    const colorsched_sets sets = colorsched_sets_fixed_i32(N_CONTACTS, 2, pairs, N_DISCS);
    const int32_t *order = schedule_of(plan_by(sets, COLORSCHED_QUICK_FLAT)).elements;
    for (int i = 0; i < SWEEPS * N_CONTACTS; i++) {
      const int32_t *pair = pairs + 2 * order[i % N_CONTACTS];
      if (pair[0] >= 0)
        push_apart(discs->x + 2 * pair[0], discs->x + 2 * pair[1]);
    }
  }
  return discs;
}

static inline double deepest_overlap(const double *x) {
  double nearest = DIAMETER * DIAMETER;
  for (int disc = 0; disc < N_DISCS; disc++)
    for (int other = 0; other < disc; other++)
      nearest = fmin(nearest, squared_distance(x + 2 * disc, x + 2 * other));
  return DIAMETER - sqrt(nearest);
}

/* Against the same discs, had they passed through each other. */
static inline void check_physics(const cloud *start, const cloud *end) {
  cloud *ghosts = copy_of(start);
  double shift[2] = {0, 0};
  for (int disc = 0; disc < N_DISCS; disc++)
    for (int step = 0; step < STEPS; step++)
      move_disc(ghosts, disc);
  for (int i = 0; i < 2 * N_DISCS; i++)
    shift[i % 2] += (end->x[i] - ghosts->x[i]) / N_DISCS;
  expect(hypot(shift[0], shift[1]) < 1e-10, "the center of mass keeps its course");
  const double solved = deepest_overlap(end->x);
  const double unsolved = deepest_overlap(ghosts->x);
  expect(solved < 0.2 * unsolved, "the deepest overlap is %.3f, against %.3f unsolved", solved,
         unsolved);
}

static inline void check_runs(const cloud *start, const cloud *first, const cloud *second) {
  expect(same_bits(first->x, second->x, sizeof first->x), "two runs end with the same bits");
  int n_changes = 0;
  for (int step = 1; step < STEPS; step++)
    n_changes += !same_bits(first->pairs[step], first->pairs[step - 1], sizeof first->pairs[0]);
  expect(n_changes == STEPS - 1, "the contacts change in every step");
  check_physics(start, first);
  expect(same_bits(first->x, run_serially(copy_of(start))->x, sizeof first->x),
         "it has the bits of a serial loop in the order of each step's plan");
}
