/* Results and automatic choices that no refactoring may change. A release may change them on
 * purpose, and then changes this table too. METIS is left out, since its tiles follow its version.
 */
#include "support/cards.h"
#include "support/hard_shapes.h"
#include "support/plans.h"
#include "support/scatter_case.h"
#include "support/suite.h"

#include <inttypes.h>
#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static sample large_mesh(void) { return sample_grid(3, 42, true); }
static sample small_mesh(void) { return sample_grid(3, 16, true); }
static sample scattered(void) { return sample_scattered(150000, 4, 25000); }
static sample single_rows(void) { return sample_hard(SHAPE_NO_LOCALITY); }
static sample hub(void) { return sample_hard(SHAPE_HUB); }
static sample huge_element(void) { return sample_hard(SHAPE_HUGE_ELEMENT); }
static sample boxes(void) { return sample_boxes(5); }

#define COLORS COLORSCHED_ENGINE_COLORS
#define TILES COLORSCHED_ENGINE_TILES
#define GATHER COLORSCHED_ENGINE_GATHER
#define STRANDS COLORSCHED_ENGINE_STRANDS

static const struct pin {
  sample (*sets)(void);
  colorsched_method method;
  colorsched_type type;
  int64_t width;
  colorsched_engine scatter_choice;
  colorsched_engine accumulate_choice;
  uint32_t hash[4]; /* on COLORS, TILES and GATHER, 0 where one refuses; and of fused code */
} pins[] = {
    {large_mesh,
     COLORSCHED_GROW,
     COLORSCHED_F64,
     1,
     TILES,
     STRANDS,
     {0xc8f86382, 0xefbd80e5, 0xe183b7e6, 0x2cbb317b}},
    {large_mesh,
     COLORSCHED_GROW,
     COLORSCHED_F32,
     15,
     TILES,
     STRANDS,
     {0xd96d51e, 0xb21d802a, 0x2519b1c2, 0x3653bfee}},
    {large_mesh,
     COLORSCHED_GROW,
     COLORSCHED_F64,
     8,
     GATHER,
     STRANDS,
     {0x9c132826, 0xf99b5ee1, 0x9d0970d, 0xd11ae83a}},
    {large_mesh,
     COLORSCHED_QUICK,
     COLORSCHED_F64,
     1,
     TILES,
     TILES,
     {0x6c2e3afb, 0xb69f7149, 0xe183b7e6, 0xb69f7149}},
    {hub,
     COLORSCHED_QUICK_FLAT,
     COLORSCHED_F32,
     3,
     TILES,
     TILES,
     {0x55fa5e04, 0xe23623e2, 0xe23623e2, 0xe23623e2}},
    {large_mesh,
     COLORSCHED_GREEDY,
     COLORSCHED_F64,
     1,
     GATHER,
     COLORS,
     {0x8f2cec47, 0, 0xe183b7e6, 0x8f2cec47}},
    {small_mesh,
     COLORSCHED_GROW,
     COLORSCHED_F32,
     3,
     GATHER,
     TILES,
     {0x6b3c6af, 0xb7144d79, 0x79ff85c8, 0xb7144d79}},
    {small_mesh,
     COLORSCHED_GROW,
     COLORSCHED_F64,
     32,
     GATHER,
     TILES,
     {0x95412723, 0xbb5b831d, 0x196837d8, 0xbb5b831d}},
    {small_mesh,
     COLORSCHED_GROW,
     COLORSCHED_F64,
     33,
     GATHER,
     COLORS,
     {0xe48f97ec, 0x573af0af, 0x34dd054d, 0xe48f97ec}},
    {small_mesh,
     COLORSCHED_ORDERED,
     COLORSCHED_F64,
     1,
     COLORS,
     COLORS,
     {0xb45163e4, 0, 0, 0xb45163e4}},
    {scattered,
     COLORSCHED_GROW,
     COLORSCHED_F64,
     1,
     TILES,
     TILES,
     {0xab2df0fe, 0x46d2fc26, 0x9f326908, 0x46d2fc26}},
    {single_rows,
     COLORSCHED_GROW,
     COLORSCHED_F32,
     2,
     GATHER,
     TILES,
     {0x7e3ac34b, 0xc9c3aae8, 0x5adc1f15, 0xc9c3aae8}},
    {hub,
     COLORSCHED_GROW,
     COLORSCHED_F64,
     1,
     GATHER,
     TILES,
     {0x3966004d, 0x6b62a260, 0x3966004d, 0x6b62a260}},
    {huge_element,
     COLORSCHED_GROW,
     COLORSCHED_F64,
     1,
     GATHER,
     COLORS,
     {0x5bae0e12, 0xbfcad6df, 0xad5d524c, 0x5bae0e12}},
    {boxes,
     COLORSCHED_GROW,
     COLORSCHED_F64,
     2,
     GATHER,
     COLORS,
     {0x79683492, 0, 0x79683492, 0x79683492}},
};

START_TEST(choices_and_bits_are_as_pinned) {
  const struct pin *pin = &pins[_i];
  sample sets = pin->sets();
  colorsched_plan *plan = plan_with(&sets.sets, options_for(pin->method));
  colorsched_runner_options options = colorsched_runner_defaults();
  options.type = pin->type;
  options.width = pin->width;
  options.threads = 2;
  colorsched_runner *runner = runner_if_supported(plan, &options);
  colorsched_runner_info info = runner_info_of(runner);
  ck_assert_int_eq(info.scatter_engine, pin->scatter_choice);
  ck_assert_int_eq(info.accumulate_engine, pin->accumulate_choice);

  scatter_case made = scatter_case_make(&sets, options, false, 1);
  uint32_t hash[4];
  void *fused = scatter_case_accumulate(&made, runner);
  hash[3] = (uint32_t)XXH3_64bits(fused, made.out_bytes);
  free(fused);
  for (int i = 0; i < 3; i++) {
    made.options.engine = (colorsched_engine)(COLORS + i);
    hash[i] = (uint32_t)scatter_case_hash(&made, plan);
  }
  ck_assert_msg(!memcmp(hash, pin->hash, sizeof hash),
                "the hashes are {%#" PRIx32 ", %#" PRIx32 ", %#" PRIx32 ", %#" PRIx32 "}", hash[0],
                hash[1], hash[2], hash[3]);
  made.options.engine = COLORSCHED_ENGINE_AUTO;
  ck_assert_uint_eq((uint32_t)scatter_case_hash(&made, plan), hash[pin->scatter_choice - COLORS]);
  scatter_case_free(&made);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("pinned", &tests);
  tcase_add_loop_test(tests, choices_and_bits_are_as_pinned, 0, sizeof pins / sizeof *pins);
  return suite;
}
