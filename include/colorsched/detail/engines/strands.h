/* Internal: the tables of the strands engine. A strand's elements write in place, one after another
 * on the CPU, and on a GPU side by side, corner by corner. */
#ifndef COLORSCHED_DETAIL_ENGINES_STRANDS_H
#define COLORSCHED_DETAIL_ENGINES_STRANDS_H

#include "../relay.h"

enum { COLORSCHED_DETAIL_NO_TURN = 0xff }; /* of a skipped entry */

typedef struct __attribute__((aligned(8))) colorsched_detail_strand {
  int32_t first; /* its place in the order of the elements */
  int32_t n_elements;
} colorsched_detail_strand;

typedef struct colorsched_detail_strands {
  colorsched_detail_relay relay;
  const colorsched_detail_strand *strands; /* in the relay's order */
  const int32_t *elements;                 /* NULL if the order is the input's */
  /* Per entry: how many earlier elements of its strand have the same row at the same corner. NULL
   * if every turn is 0. */
  const uint8_t *turns;
} colorsched_detail_strands;

#endif
