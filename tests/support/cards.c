#include "support/cards.h"

#include "colorsched/detail/colors/layout.h"
#include "runner/runner.h"
#include "support/suite.h"

const int card_shared_bytes[N_CARDS] = {SM_75_SHARED, SM_86_SHARED, SM_80_SHARED, SM_90_SHARED};

static const backend *real;
static int pretended_bytes;

static colorsched_status query(device_facts *facts, colorsched_error *error) {
  TRY(real->query(facts, error));
  facts->shared_bytes = pretended_bytes;
  return COLORSCHED_OK;
}

colorsched_runner *runner_for_card(const colorsched_plan *plan,
                                   const colorsched_runner_options *options, int shared_bytes) {
  static backend pretenders[COLORSCHED_CUDA + 1];
  backend *card = &pretenders[options->device];
  ASSERT_OK(find_backend(options->device, &real, &error));
  *card = *real;
  card->query = query;
  pretended_bytes = shared_bytes;
  table_source source = {0};
  source_from_plan(&source, plan);
  colorsched_runner *runner = NULL;
  ASSERT_OK(runner_create(&source, NULL, options, card, &runner, &error));
  source_free(&source);
  return runner;
}

const colorsched_detail_call *call_of(const colorsched_runner *runner, int kind) {
  return runner->calls[kind].engine ? &runner->calls[kind].prepared.call : NULL;
}

const char *way_of(const colorsched_runner *runner, int kind) {
  const colorsched_detail_call *call = call_of(runner, kind);
  if (!call)
    return "-";
  int64_t row_bytes = call->width * (int64_t)colorsched_type_size(call->type);
  bool is_fused = kind < N_FUSED_KINDS;
  switch (call->engine) {
  case COLORSCHED_DETAIL_ENGINE_tiles:
    return !call->seams ? "relay" : call->seams->second.n_tiles ? "tiles-twice" : "tiles";
  case COLORSCHED_DETAIL_ENGINE_strands:
    return is_fused && call->shared_bytes ? "warp-sums" : "strands";
  case COLORSCHED_DETAIL_ENGINE_colors:
    return colorsched_detail_is_staged(call->tables, row_bytes, call->shared_bytes) ? "staged"
                                                                                    : "colors";
  case COLORSCHED_DETAIL_ENGINE_grid:
    return is_fused ? "bricks" : "panels";
  default:
    return engines[call->engine]->name;
  }
}

colorsched_runner_info runner_info_of(const colorsched_runner *runner) {
  colorsched_runner_info info = colorsched_runner_info_defaults();
  ASSERT_OK(colorsched_runner_describe(runner, &info, &error));
  return info;
}
