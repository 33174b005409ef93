/* Seeded pseudo-random choices, so that a plan depends on its input alone. */
#ifndef COLORSCHED_COLOR_DRAW_H
#define COLORSCHED_COLOR_DRAW_H

#include <stdint.h>

static inline int32_t draw_below(uint64_t *state, int32_t bound) {
  *state = *state * 0xd1342543de82ef95U + 1;
  return (int32_t)((*state >> 32) * (uint64_t)bound >> 32);
}

#endif
