/* A quick plan whose sets stay on the device where they were given. Its runners there label the
 * elements for themselves, so the labels come to the host only when a call reads them. */
#ifndef COLORSCHED_PLAN_RESIDENT_H
#define COLORSCHED_PLAN_RESIDENT_H

#include "plan/plan.h"
#include "sets/read.h"

typedef struct resident_sets {
  colorsched_device device;
  int ordinal;
  arena memory;
  device_sets copy;
  int32_t base;
  colorsched_plan_options planning;
  pthread_mutex_t lock;
  bool is_on_host; /* the rest of the plan is filled */
} resident_sets;

/* Checks and copies the sets of an empty plan, and waits for that. Its arguments are checked. */
colorsched_status keep_resident(colorsched_plan *plan, const colorsched_sets *sets,
                                const colorsched_plan_options *planning, colorsched_error *error);

/* Takes NULL too. */
void release_resident(resident_sets *own);

/* Whether a runner on this device, if made now, would lie with the plan's sets. */
bool is_resident_on(const colorsched_plan *plan, colorsched_device device);

#endif
