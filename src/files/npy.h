/* NumPy's .npy format, versions 1 to 3. */
#ifndef COLORSCHED_FILES_NPY_H
#define COLORSCHED_FILES_NPY_H

#include "tokens.h"

#define NPY_MAGIC "\x93NUMPY"

enum { MAX_AXES = 5 };

typedef struct npy {
  source *in;
  char kind; /* f, i, u or b */
  int size;
  bool big_endian;
  bool fortran_order;
  int n_axes;
  int64_t shape[MAX_AXES];
  int64_t count;
} npy;

static inline bool starts_as_npy(const source *in) {
  return !strncmp(in->next, NPY_MAGIC, sizeof NPY_MAGIC - 1);
}

/* Fills the fields after `in`. */
void npy_read_header(npy *file);

/* Brings all the numbers to hand, or fails. */
void npy_load(const npy *file);

/* Where the number with this index in row-major order lies, in bytes from the source's `next`. */
int64_t npy_offset(const npy *file, int64_t index);

#endif
