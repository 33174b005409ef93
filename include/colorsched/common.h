/* Versions, statuses and scalar types.
 *
 * Rules for the whole API:
 * - A call that can fail returns a status, 0 for success, and takes a nullable `error` last.
 * - A struct that a call reads starts from its `*_defaults()` function, or from a constructor.
 * - Elements, colors, tiles and steps count from 0, whatever the base of the indices.
 * - A call obeys each option that it is given, or refuses it.
 * - The library never prints, exits or aborts, and keeps no state between calls. METIS does (see
 *   COLORSCHED_METIS), and OpenMP exits if it cannot start a thread.
 * - A fault that a GPU finds where no call can return it, as in a CUDA graph, fails a device
 *   assertion. That prints the cause, and every later CUDA call of the program fails. */
#ifndef COLORSCHED_COMMON_H
#define COLORSCHED_COMMON_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define COLORSCHED_VERSION_MAJOR 2
#define COLORSCHED_VERSION_MINOR 0
#define COLORSCHED_VERSION_PATCH 0

#ifdef __cplusplus
#define COLORSCHED_API extern "C" __attribute__((visibility("default")))
#else
#define COLORSCHED_API __attribute__((visibility("default")))
#endif

/* Declares an inline function that both host and device code may call. */
#ifdef __CUDACC__
#define COLORSCHED_SHARED static __host__ __device__ inline
#else
#define COLORSCHED_SHARED static inline
#endif

/* The most elements, rows or listed entries in one plan. The cells of boxes are not listed. */
#define COLORSCHED_MAX_COUNT INT32_MAX

typedef enum colorsched_status {
  COLORSCHED_OK = 0,
  COLORSCHED_ERROR_INVALID = 1,     /* a bad argument or a malformed input file */
  COLORSCHED_ERROR_LIMIT = 2,       /* well formed, but past a stated limit */
  COLORSCHED_ERROR_UNSUPPORTED = 3, /* this plan, engine or format cannot do what was asked */
  COLORSCHED_ERROR_CONFLICT = 4,    /* a schedule lets two elements write one row at once */
  COLORSCHED_ERROR_MISMATCH = 5,    /* a result differs from its reference */
  COLORSCHED_ERROR_STALE = 6,       /* a plan or runner was made for other write sets */
  COLORSCHED_ERROR_DAMAGED = 7,     /* a plan file is cut short or altered */
  COLORSCHED_ERROR_MEMORY = 8,      /* out of host or device memory */
  COLORSCHED_ERROR_DEVICE = 9,      /* no usable GPU, or a CUDA call failed */
  COLORSCHED_ERROR_IO = 10,         /* a write failed, or a read from a file that was open */
  COLORSCHED_ERROR_CALLBACK = 11,   /* the caller's function returned non-zero */
  COLORSCHED_ERROR_RECOMPILE = 12   /* built against another release's colorsched.cuh or .hpp */
} colorsched_status;

/* Filled when a call fails, untouched otherwise. It needs no set-up. */
typedef struct colorsched_error {
  int64_t element;       /* the element at fault, or -1 */
  int64_t other_element; /* the second element of a conflict, or -1 */
  int64_t row;           /* the row at fault, as the indices name it, or -1 */
  colorsched_status status;
  char message[996];
} colorsched_error;

/* The types of 16 bits are combined in f32 or better, and rounded once. A complex scalar is its
 * real part and then its imaginary one, and is summed part by part. */
typedef enum colorsched_type {
  COLORSCHED_F64 = 0,
  COLORSCHED_F32 = 1,
  COLORSCHED_I32 = 2,
  COLORSCHED_I64 = 3,
  COLORSCHED_F16 = 4,
  COLORSCHED_BF16 = 5,
  COLORSCHED_COMPLEX_F64 = 6,
  COLORSCHED_COMPLEX_F32 = 7
} colorsched_type;

/* The version of the library in use, as "major.minor.patch". */
COLORSCHED_API const char *colorsched_version(void);

/* The bytes in one scalar, or 0 for an unknown type. */
COLORSCHED_API size_t colorsched_type_size(colorsched_type type);

/* Writes a file's content; returns non-zero to abandon it. */
typedef int colorsched_writer(void *context, FILE *file);

/* Writes `path` all or nothing: the content goes to a file beside it, which replaces it once
 * flushed. A symbolic link is followed, and an old file's permissions are kept. A device or a pipe
 * is written in place. */
COLORSCHED_API colorsched_status colorsched_file_write(const char *path, colorsched_writer *writer,
                                                       void *context, colorsched_error *error);

#endif
