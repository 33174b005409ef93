/* The files that a deck includes, and the pieces of a .pvtu file. */
#include "builder.h"

#include <sys/stat.h>

const char *builder_note_path(builder *mesh, const char *main_path, word name) {
  char path[4096];
  notes *paths = &mesh->input->included_paths;
  const char *slash = *name.text == '/' ? NULL : strrchr(main_path, '/');
  snprintf(path, sizeof path, "%.*s%s%.*s", slash ? (int)(slash - main_path) : 0, main_path,
           slash                ? "/"
           : word_is(name, "-") ? "./"
                                : "",
           name.length, name.text);
  if (notes_add(paths, path))
    return notes_at(paths, paths->texts.count - 1);
  source_fail_memory(mesh->in);
  return "";
}

void builder_include(builder *mesh, const char *path, void (*read)(void *context), void *context) {
  source *outer = mesh->in;
  struct stat about;
  if (stat(path, &about) || !S_ISREG(about.st_mode))
    source_fail(outer, "the included file %s is missing, or is no regular file", path);
  if (outer->status)
    return;
  source included;
  source_open(&included, path, outer->warnings, outer->error);
  mesh->in = &included;
  read(context);
  mesh->in = outer;
  outer->status = source_close(&included);
}
