/* Finding a call's device from where its arrays lie. */
#ifndef COLORSCHED_BACKEND_LOCATE_H
#define COLORSCHED_BACKEND_LOCATE_H

#include "backend/backend.h"

typedef struct location {
  colorsched_detail_reach reach; /* what the code and the arrays so far leave open */
  void *stream;
  const char *settled_by; /* the array that narrowed it, if one has */
  bool is_managed;
} location;

/* Both take NULL for `data` too, which lies anywhere. */
colorsched_status locate(location *own, const char *name, const void *data,
                         colorsched_error *error);
colorsched_status locate_array(location *own, const char *name, const colorsched_array *array,
                               colorsched_error *error);

/* Leaves `device` as it is if nothing has decided. */
colorsched_status settle(location own, colorsched_device *device, colorsched_error *error);

/* Gives sets whose indices only a GPU can read that `device`. */
colorsched_status locate_sets(colorsched_sets *sets, colorsched_error *error);

#endif
