/* Devices, and enough of their memory for a program with no CUDA code of its own. */
#ifndef COLORSCHED_DEVICE_H
#define COLORSCHED_DEVICE_H

#include "common.h"

typedef enum colorsched_device {
  COLORSCHED_CPU = 0,
  COLORSCHED_CUDA = 1 /* the calling thread's current CUDA device */
} colorsched_device;

/* Writes the device's name, or says why it cannot be used: COLORSCHED_ERROR_DEVICE for a build
 * without CUDA, or a machine without a driver or a GPU. `name` may be NULL. */
COLORSCHED_API colorsched_status colorsched_device_query(colorsched_device device, char *name,
                                                         size_t name_size, colorsched_error *error);

COLORSCHED_API colorsched_status colorsched_device_allocate(colorsched_device device, size_t bytes,
                                                            void **memory, colorsched_error *error);
COLORSCHED_API void colorsched_device_free(colorsched_device device, void *memory);

/* Copies to, from or within the device, after the work in `stream`, and waits for the copy. */
COLORSCHED_API colorsched_status colorsched_device_copy(colorsched_device device, void *to,
                                                        const void *from, size_t bytes,
                                                        void *stream, colorsched_error *error);

/* Waits for the work in `stream`, and reports a kernel that failed. */
COLORSCHED_API colorsched_status colorsched_device_synchronize(colorsched_device device,
                                                               void *stream,
                                                               colorsched_error *error);

#endif
