/* What the XML of a .vtu file says of its arrays, and reading the numbers in those. */
#ifndef COLORSCHED_FILES_VTU_H
#define COLORSCHED_FILES_VTU_H

#include "tokens.h"

typedef enum vtu_role {
  VTU_POINTS,
  VTU_CONNECTIVITY,
  VTU_OFFSETS,
  VTU_TYPES,
  VTU_FACES,
  VTU_FACE_CONNECTIVITY,
  VTU_FACE_OFFSETS,
  VTU_ROLES
} vtu_role;

typedef struct vtu_array {
  int64_t line; /* of its tag; 0 if the piece lacks it */
  enum { VTU_ASCII, VTU_BASE64, VTU_APPENDED } encoding;
  char kind; /* F, I or U */
  int size;
  int64_t n_components;
  int64_t offset; /* in the appended data, up to `end` */
  int64_t end;
  array text; /* between its tags */
} vtu_array;

typedef struct vtu_piece {
  int64_t n_points;
  int64_t n_cells;
  vtu_array arrays[VTU_ROLES];
} vtu_piece;

typedef struct vtu_file {
  source *in;
  bool big_endian;
  bool parallel; /* a .pvtu file, which has only `piece_files` */
  enum { VTU_PLAIN, VTU_ZLIB, VTU_LZ4, VTU_LZMA, VTU_OTHER_COMPRESSOR } compressor;
  int header_size; /* of each count that precedes binary data */
  array pieces;
  notes piece_files;
  array appended; /* only the part of each array that is needed */
  bool appended_raw;
  int64_t n_inflated; /* bytes, so far */
} vtu_file;

extern const char *const vtu_role_names[VTU_ROLES];

/* Keeps the arrays of points and cells as they are stored, and fills the fields after `in`.
 * vtu_free must follow. */
void vtu_parse(vtu_file *file);
void vtu_free(vtu_file *file);

/* An array while it is read. */
typedef struct vtu_numbers {
  vtu_file *file;
  const vtu_array *about;
  vtu_role role;
  array bytes; /* unless it is ASCII */
  int64_t used;
} vtu_numbers;

enum { VTU_ANY_COUNT = -1 };

/* Prepares to take `count` numbers. One array is read at a time, until vtu_close refuses what is
 * left of it. */
vtu_numbers vtu_open(vtu_file *file, vtu_piece *piece, vtu_role role, int64_t count);
void vtu_close(vtu_numbers *numbers);
bool vtu_has_more(const vtu_numbers *numbers);
int64_t vtu_take_integer(vtu_numbers *numbers, const char *what, int64_t low, int64_t high);
double vtu_take_real(vtu_numbers *numbers);

#endif
