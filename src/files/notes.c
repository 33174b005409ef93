#include "notes.h"

#include <pthread.h>
#include <string.h>

/* Reading values takes a const input, so several threads may add warnings to one. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

bool notes_add(notes *list, const char *text) {
  array *texts = &list->texts;
  char *copy = strdup(text);
  pthread_mutex_lock(&lock);
  bool added = copy && array_reserve(texts, texts->count + 1, sizeof copy);
  if (added)
    ((char **)texts->data)[texts->count++] = copy;
  pthread_mutex_unlock(&lock);
  if (!added)
    free(copy);
  return added;
}

const char *notes_at(const notes *list, int64_t index) {
  pthread_mutex_lock(&lock);
  const char *text =
      index >= 0 && index < list->texts.count ? ((char **)list->texts.data)[index] : NULL;
  pthread_mutex_unlock(&lock);
  return text;
}

void notes_free(notes *list) {
  for (int64_t i = 0; i < list->texts.count; i++)
    free(((char **)list->texts.data)[i]);
  free(list->texts.data);
}
