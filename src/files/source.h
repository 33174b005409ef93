/* A file as lines and bytes, plain or gzipped, and the messages that point into it.
 *
 * The first failure sticks: from then on the file looks ended, and later failures are dropped. So
 * a reader tests `status` only in its loops and before it relies on what it has read. */
#ifndef COLORSCHED_FILES_SOURCE_H
#define COLORSCHED_FILES_SOURCE_H

#include "colorsched.h"

#include "notes.h"

#include <iconv.h>
#include <locale.h>
#include <zlib.h>

/* The file as it lies on disk. */
typedef struct stored_bytes {
  int file;
  int64_t n_read;
  bool ended;
  bool gzipped;
  bool in_member;
  z_stream inflater; /* its input is the unread part of `ahead`, also in a plain file */
  unsigned char ahead[4096];
} stored_bytes;

typedef struct source {
  char *at;     /* the unread rest of the current line, which ends in NUL */
  char *next;   /* the first byte after that line */
  char *filled; /* the end of the bytes at hand, marked by a NUL */
  int64_t line;
  bool binary; /* numbers are stored as bytes, and messages count bytes */
  bool big_endian;
  bool commas; /* a comma ends a word, as a blank does */
  colorsched_status status;
  colorsched_error *error;
  notes *warnings;
  const char *path;

  stored_bytes stored;
  array buffer;
  int64_t dropped; /* bytes that came before the buffer */
  bool ended;
  bool utf16;
  iconv_t to_utf8;
  locale_t c_locale;
  locale_t callers_locale;
} source;

/* Puts the file's first 64 KiB at `next`, and this thread in the C locale until source_close,
 * which must follow whatever happens. */
void source_open(source *in, const char *path, notes *warnings, colorsched_error *error);

/* Tests a gzip file's checksum too, and returns the first failure. */
colorsched_status source_close(source *in);

/* Moves to the next line, ended by LF, CRLF or CR. False at the end of the file. */
bool source_line(source *in);

/* Leaves as much at `next` as source_open does. */
void source_skip_lines(source *in, int64_t count);

/* Whether `count` bytes follow the current line, now at `next`. */
bool source_has(source *in, int64_t count);

/* Fails, and returns false, if so many bytes in memory are out of all proportion to those that
 * were read from the disk. */
bool source_may_hold(source *in, int64_t count);

/* Passes over raw bytes, failing if the file ends first. */
void source_skip(source *in, int64_t count);

/* Passes over raw bytes through `marker`. False if there is none. */
bool source_skip_through(source *in, const char *marker);

/* For the functions above. A read is short only at the end of the data, or on a failure. */
void stored_start(source *in);
size_t stored_read(source *in, void *to, size_t count);
void stored_close(source *in);

#define SOURCE_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
SOURCE_PRINTF(3) void source_refuse(source *in, colorsched_status status, const char *format, ...);
SOURCE_PRINTF(2) void source_warn(source *in, const char *format, ...);

#define source_fail(in, ...) source_refuse(in, COLORSCHED_ERROR_INVALID, __VA_ARGS__)
#define source_fail_memory(in) source_refuse(in, COLORSCHED_ERROR_MEMORY, "out of memory")

/* What follows concerns the whole file, so messages name no line. */
static inline void source_leave(source *in) {
  in->line = 0;
  in->binary = false;
}

/* Appends copies of `count` items, or fails. */
static inline void source_append(source *in, array *items, const void *first, int64_t count,
                                 size_t size) {
  if (!array_reserve(items, items->count + count, size)) {
    source_fail_memory(in);
    return;
  }
  if (count > 0) /* else `first` may be null */
    memcpy((char *)items->data + items->count * size, first, (size_t)count * size);
  items->count += count;
}

static inline void source_push(source *in, array *items, const void *item, size_t size) {
  source_append(in, items, item, 1, size);
}

#endif
