/* The scatter with no plan, on the device of its arrays and with a workspace of its own. */
#include "backend/locate.h"
#include "support/error.h"

static colorsched_status find_device(colorsched_sets *sets, const colorsched_array *values,
                                     const colorsched_output *out, colorsched_error *error) {
  location where = {.reach = out->on_cpu ? COLORSCHED_DETAIL_ON_CPU : COLORSCHED_DETAIL_ON_EITHER,
                    .stream = sets->stream};
  TRY(locate_array(&where, "out", &out->rows, error));
  TRY(locate_array(&where, "values", values, error));
  TRY(locate(&where, "indices", sets->indices, error));
  TRY(locate(&where, "offsets", sets->offsets, error));
  return settle(where, &sets->device, error);
}

colorsched_status colorsched_sets_scatter_strided(const colorsched_sets *sets,
                                                  const colorsched_array *values,
                                                  const colorsched_output *out, void *stream,
                                                  colorsched_error *error) {
  if (!sets || !out)
    return FAIL_NULL(error, sets ? "out" : "sets");
  if (out->engine != COLORSCHED_ENGINE_AUTO)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a scatter with no plan has no `engine`, and so does not run on atomics");
  if (sets->on_bad_index == COLORSCHED_ON_BAD_DEFER)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a deferred report lies in the workspace: call colorsched_order_free_scatter");
  colorsched_sets placed = *sets;
  placed.stream = stream;
  TRY(find_device(&placed, values, out, error));
  colorsched_order_free_options how = {.device = placed.device,
                                       .type = out->type,
                                       .op = out->op,
                                       .replace = out->replace,
                                       .width = out->width,
                                       .threads = out->threads};
  const backend *device;
  size_t bytes;
  void *workspace;
  TRY(colorsched_order_free_workspace(&placed, &how, &bytes, error));
  TRY(find_backend(how.device, &device, error));
  TRY(device->allocate_in_stream(bytes ? bytes : 1, &workspace, stream, error));
  colorsched_status status = colorsched_order_free_scatter_strided(
      &placed, &how, values, &out->rows, workspace, bytes, stream, error);
  device->release_in_stream(workspace, stream);
  return status;
}

colorsched_status colorsched_sets_scatter(const colorsched_sets *sets, const void *values,
                                          const colorsched_output *out, void *stream,
                                          colorsched_error *error) {
  colorsched_array packed = colorsched_array_strided(values, 0, 0);
  return colorsched_sets_scatter_strided(sets, &packed, out, stream, error);
}
