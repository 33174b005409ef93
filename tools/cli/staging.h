/* Scattering host arrays on either device. */
#ifndef CLI_STAGING_H
#define CLI_STAGING_H

#include "job.h"

typedef struct staging {
  colorsched_device device;
  size_t value_bytes;
  size_t out_bytes;
  void *values; /* on the device */
  void *out;
} staging;

/* Sets the sizes, for the job's runner options. */
staging staging_for(const job *j, int64_t listed_entries);
colorsched_status staging_allocate(staging *s, colorsched_error *error);
void staging_free(staging *s);

/* Copies both arrays in, scatters, and copies `out` back. */
colorsched_status staging_scatter(const staging *s, colorsched_runner *runner, const void *values,
                                  void *out, colorsched_error *error);

#endif
