/* Internal: the tables of the images engine. A warp takes a strand, a round of 32 elements at a
 * time, and combines their values into an image of the strand's rows in shared memory. */
#ifndef COLORSCHED_DETAIL_ENGINES_IMAGES_H
#define COLORSCHED_DETAIL_ENGINES_IMAGES_H

#include "../relay.h"

/* An entry has 16 bits: its local row, and above that its turn, which counts the lower lanes that
 * have the same row at the same corner. A skipped entry is SKIP. */
enum { COLORSCHED_DETAIL_IMAGE_ROW_BITS = 11 };

typedef struct __attribute__((aligned(16))) colorsched_detail_image {
  int32_t first; /* its place in the order of the elements */
  int32_t first_round;
  int32_t first_target; /* a multiple of 4, for copies of 16 bytes */
  int32_t first_row;
  int32_t n_elements;
  int32_t n_rows;
  uint32_t regular_rounds; /* a bit for each in which no entry is skipped or has a turn */
} colorsched_detail_image;

typedef struct colorsched_detail_images {
  colorsched_detail_relay relay;
  int32_t max_rows; /* a multiple of 4 */
  /* The strands are runs of the input order with few turns, but no grid, which bricks do better. */
  int32_t suits_light_code;
  const colorsched_detail_image *images; /* in the relay's order; NULL if there are no tables */
  const int32_t *elements;               /* NULL if the order is the input's */
  const uint16_t *entries;               /* by round, then corner up to max_arity, then lane */
  const int32_t *targets;                /* per local row, ascending, less the image's first_row */
} colorsched_detail_images;

/* A warp's shared memory holds one round's entries, the targets, and a plane per component. */
static inline int64_t colorsched_detail_image_bytes(const colorsched_detail_images *images,
                                                    int64_t arity, int64_t row_bytes) {
  return arity * 32 * (int64_t)sizeof(uint16_t) +
         images->max_rows * ((int64_t)sizeof(int32_t) + row_bytes);
}

#endif
