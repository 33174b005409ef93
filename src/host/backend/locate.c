#include "backend/locate.h"

#include "support/error.h"

static const char *place_of(colorsched_detail_reach reach) {
  return reach == COLORSCHED_DETAIL_ON_CPU ? "in host memory" : "on a GPU";
}

static colorsched_status refuse_place(const location *own, const char *name,
                                      colorsched_detail_reach reach, colorsched_error *error) {
  if (own->settled_by)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`%s` lies %s, but `%s` lies %s", name,
                place_of(reach), own->settled_by, place_of(own->reach));
  return FAIL(error, COLORSCHED_ERROR_INVALID,
              "`%s` lies %s, but the element code runs only on %s: move the array, or use code "
              "for both, which in CUDA C++ is a __host__ __device__ lambda, or such a struct with "
              "`static constexpr bool host_device = true`",
              name, place_of(reach), reach == COLORSCHED_DETAIL_ON_CPU ? "a GPU" : "the CPU");
}

static memory_facts facts_of(const void *data, void *stream) {
  const backend *gpu;
  return find_backend(COLORSCHED_CUDA, &gpu, NULL) || !gpu->memory_of
             ? (memory_facts){COLORSCHED_DETAIL_ON_CPU, 0}
             : gpu->memory_of(data, stream);
}

static colorsched_status check_is_current(const char *name, int ordinal, colorsched_error *error) {
  const backend *gpu;
  int current;
  TRY(find_backend(COLORSCHED_CUDA, &gpu, error));
  TRY(gpu->current(&current, error));
  if (current != ordinal)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`%s` lies on CUDA device %d, but device %d is current", name, ordinal, current);
  return COLORSCHED_OK;
}

colorsched_status locate(location *own, const char *name, const void *data,
                         colorsched_error *error) {
  if (!data)
    return COLORSCHED_OK;
  memory_facts facts = facts_of(data, own->stream);
  if (!(facts.reach & own->reach))
    return refuse_place(own, name, facts.reach, error);
  if (facts.reach == COLORSCHED_DETAIL_ON_EITHER)
    own->is_managed = true;
  else if (own->reach == COLORSCHED_DETAIL_ON_EITHER)
    *own = (location){facts.reach, own->stream, name, false};
  return facts.reach == COLORSCHED_DETAIL_ON_GPU ? check_is_current(name, facts.ordinal, error)
                                                 : COLORSCHED_OK;
}

colorsched_status locate_array(location *own, const char *name, const colorsched_array *array,
                               colorsched_error *error) {
  if (!array)
    return FAIL_NULL(error, name);
  for (int i = 0; !array->data && i < COLORSCHED_MAX_SEPARATE; i++)
    TRY(locate(own, name, array->separate[i], error));
  return locate(own, name, array->data, error);
}

colorsched_status settle(location own, colorsched_device *device, colorsched_error *error) {
  /* The CPU would not wait for what the stream has yet to write. */
  if (own.reach == COLORSCHED_DETAIL_ON_CPU && own.stream)
    return own.settled_by
               ? FAIL(error, COLORSCHED_ERROR_INVALID,
                      "the call has a stream, but `%s` lies in host memory", own.settled_by)
               : FAIL(error, COLORSCHED_ERROR_INVALID,
                      "the call has a stream, but its code runs only on the CPU");
  if (own.reach != COLORSCHED_DETAIL_ON_EITHER || own.is_managed)
    *device = own.reach == COLORSCHED_DETAIL_ON_CPU ? COLORSCHED_CPU : COLORSCHED_CUDA;
  return COLORSCHED_OK;
}

colorsched_status locate_sets(colorsched_sets *sets, colorsched_error *error) {
  if (sets->device != COLORSCHED_CPU)
    return COLORSCHED_OK;
  location own = {.reach = COLORSCHED_DETAIL_ON_EITHER};
  TRY(locate(&own, "indices", sets->indices, error));
  TRY(locate(&own, "offsets", sets->offsets, error));
  TRY(locate(&own, "points", sets->points, error));
  if (own.reach == COLORSCHED_DETAIL_ON_GPU)
    sets->device = COLORSCHED_CUDA;
  return COLORSCHED_OK;
}

colorsched_status colorsched_detail_locate(colorsched_detail_reach reach,
                                           const colorsched_array *out, void *stream,
                                           colorsched_device *device, colorsched_error *error) {
  location own = {.reach = reach, .stream = stream};
  TRY(locate_array(&own, "out", out, error));
  return settle(own, device, error);
}
