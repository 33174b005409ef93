/* Running chosen elements through the caller's own call. The runner lends it tables for the colors
 * engine, or to `assemble` for the strands engine, whose kernels every call has anyway. */
#include "probe/probe.h"
#include "support/numbers.h"

/* A GPU that drives a display ends any kernel that takes seconds. */
enum { SERIAL_PASS_ELEMENTS = 4096 };

static void make_call(probe *own, const prepared_call *stand_ins) {
  own->observer = (run_observer){.stand_ins = stand_ins};
  own->runner->observer = &own->observer;
  call_once(own, &own->observer.n_runs, &own->observer.last.stream);
  own->runner->observer = NULL;
}

void run_as_planned(probe *own) { make_call(own, NULL); }

/* It only combines, and leaves all other rows alone. */
static prepared_call stand_in_for(probe *own, prepared_call like,
                                  colorsched_detail_call_kind kind) {
  colorsched_detail_call *call = &like.call;
  call->kind = kind;
  call->engine =
      is_assembly(kind) ? COLORSCHED_DETAIL_ENGINE_strands : COLORSCHED_DETAIL_ENGINE_colors;
  call->tables = is_assembly(kind) ? (void *)&own->tables.strands : (void *)&own->tables.walk;
  call->replace = call->resets = call->n_cleared = call->n_touched = 0;
  call->n_flags = is_assembly(kind) ? own->tables.strands.relay.n_tiles : 0;
  call->seams = NULL;
  call->heavy = NULL;
  call->slip = own->tables.slip;
  return like;
}

void run_nothing(probe *own) {
  for (colorsched_detail_call_kind kind = 0; (int)kind < N_CALL_KINDS; kind++)
    own->stand_ins[kind] = stand_in_for(own, own->runner->calls[kind].prepared, kind);
  make_call(own, own->stand_ins);
  if (!own->queue.status)
    own->kind = own->observer.last.call->kind;
}

static void make_atomic_runner(probe *own, const colorsched_sets *sets) {
  const colorsched_runner_options *like = &own->runner->options;
  colorsched_runner_options how = colorsched_runner_defaults();
  how.device = like->device;
  how.engine = COLORSCHED_ENGINE_ATOMIC;
  how.uses = COLORSCHED_USE_ACCUMULATE;
  how.threads = 1;
  if (own->kind != COLORSCHED_DETAIL_FOR_EACH && !is_assembly(own->kind)) {
    how.type = like->type;
    how.width = like->width;
    how.op = like->op;
    how.replace = like->replace;
    how.bounded = like->bounded;
  }
  if (!own->queue.status)
    own->queue.status =
        colorsched_runner_create_from_sets(sets, NULL, &how, &own->atomic, own->queue.error);
}

/* Each element is a strand, and has no turn but the first. */
static void build_strands(probe *own, const int32_t *numbers) {
  const lists *sets = &own->sets;
  stand_in_tables *tables = &own->tables;
  int64_t n = sets->n_elements;
  int32_t *start = probe_zeros(own, n + 1, sizeof *start);
  colorsched_detail_strand *strands = probe_zeros(own, n, sizeof *strands);
  uint8_t *turns = probe_zeros(own, sets->n_entries, sizeof *turns);
  if (own->queue.status)
    return;
  tables->no_waits = probe_upload(own, start, n + 1, sizeof *start);
  tables->flags = probe_upload(own, start, n + 1, sizeof *start);
  for (int32_t e = 0; e < n; e++) {
    start[e + 1] = e;
    strands[e] = (colorsched_detail_strand){e, 1};
  }
  for (int64_t entry = 0; entry < sets->n_entries; entry++)
    turns[entry] = sets->rows[entry] < 0 ? COLORSCHED_DETAIL_NO_TURN : 0;
  tables->one_by_one = probe_upload(own, start, n + 1, sizeof *start);
  tables->strands = (colorsched_detail_strands){
      .relay.predecessors = numbers,
      .strands = probe_upload(own, strands, n, sizeof *strands),
      .elements = tables->elements,
      .turns = probe_upload(own, turns, sets->n_entries, sizeof *turns)};
}

void build_stand_ins(probe *own, const colorsched_sets *sets) {
  stand_in_tables *tables = &own->tables;
  int64_t n = own->sets.n_elements;
  make_atomic_runner(own, sets);
  int32_t *counted = probe_zeros(own, n + 1, sizeof *counted);
  tables->passes = probe_zeros(own, n / SERIAL_PASS_ELEMENTS + 1, sizeof *tables->passes);
  if (own->queue.status)
    return;
  const int32_t *numbers = probe_upload(own, count_from(0, n + 1, counted), n + 1, sizeof *counted);
  tables->elements = probe_upload(own, counted, n, sizeof *counted);
  tables->slip = probe_upload(own, &(colorsched_detail_slip){0}, 1, sizeof *tables->slip);
  tables->walk =
      (colorsched_detail_walk){0, tables->passes, numbers, numbers, .elements = tables->elements};
  if (is_assembly(own->kind))
    build_strands(own, numbers);
}

void run_elements(probe *own, const int32_t *elements, int32_t n, bool one_by_one) {
  stand_in_tables *tables = &own->tables;
  if (own->queue.status)
    return;
  tables->strands.relay.n_tiles = n;
  prepared_call *stand_in = own->stand_ins + own->kind;
  *stand_in =
      stand_in_for(own, own->atomic->calls[COLORSCHED_DETAIL_ACCUMULATE].prepared, own->kind);
  if (is_assembly(own->kind))
    stand_in->call.scratch = tables->flags;
  queue_copy(&own->queue, tables->elements, elements, n * sizeof *elements);
  tables->strands.relay.start = one_by_one ? tables->one_by_one : tables->no_waits;
  int32_t each = one_by_one ? SERIAL_PASS_ELEMENTS : max32(n, 1);
  tables->walk.n_passes = (int32_t)divide_up(n, each);
  for (int32_t p = 0; p < tables->walk.n_passes; p++)
    tables->passes[p] = (colorsched_detail_pass){one_by_one ? COLORSCHED_DETAIL_IN_TURN
                                                            : COLORSCHED_DETAIL_ELEMENTS,
                                                 p * each, min32(each, n - p * each)};
  make_call(own, own->stand_ins);
  colorsched_detail_slip slip = {0};
  queue_copy(&own->queue, &slip, tables->slip, sizeof slip);
  if (!own->queue.status)
    own->queue.status = colorsched_detail_slip_status(&slip, own->queue.error);
}

void run_on_atomics(probe *own) {
  if (own->queue.status)
    return;
  prepared_call *stand_in = own->stand_ins + own->kind;
  *stand_in = own->atomic->calls[COLORSCHED_DETAIL_ACCUMULATE].prepared;
  stand_in->call.kind = own->kind;
  stand_in->call.n_cleared = own->runner->calls[own->kind].prepared.call.n_cleared;
  make_call(own, own->stand_ins);
}
