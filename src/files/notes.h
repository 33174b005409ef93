/* A growing list of strings, which threads may share. */
#ifndef COLORSCHED_FILES_NOTES_H
#define COLORSCHED_FILES_NOTES_H

#include "array.h"

/* Starts as {0}. */
typedef struct notes {
  array texts; /* of char * */
} notes;

/* Keeps a copy. False if memory ran out. */
bool notes_add(notes *list, const char *text);

/* NULL past the last. It stays valid until notes_free. */
const char *notes_at(const notes *list, int64_t index);
void notes_free(notes *list);

#endif
