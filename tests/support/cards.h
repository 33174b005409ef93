/* Runners that believe in another GPU's shared memory. */
#ifndef TESTS_CARDS_H
#define TESTS_CARDS_H

#include "colorsched.h"
#include "colorsched/detail/call.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most shared memory that a block may have, from the CUDA programming guide's table. */
enum {
  SM_75_SHARED = 64 * 1024,
  SM_86_SHARED = 99 * 1024, /* also sm_89 and sm_120 */
  SM_80_SHARED = 163 * 1024,
  SM_90_SHARED = 227 * 1024, /* also sm_100 */
  N_CARDS = 4
};

extern const int card_shared_bytes[N_CARDS];

/* It chooses the engines and builds the tables that it would on such a card, but runs on the
 * options' device. On the CPU, bricks and staged tiles can then be looked at, but not run. */
colorsched_runner *runner_for_card(const colorsched_plan *plan,
                                   const colorsched_runner_options *options, int shared_bytes);

/* NULL if the runner does not serve calls of this kind. */
const colorsched_detail_call *call_of(const colorsched_runner *runner, int kind);

/* The engine of such a call, or which of its ways; "-" if there is none. */
const char *way_of(const colorsched_runner *runner, int kind);

colorsched_runner_info runner_info_of(const colorsched_runner *runner);

#ifdef __cplusplus
}
#endif

#endif
