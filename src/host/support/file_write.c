#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, MOST_ATTEMPTS = 1000, ABANDONED = -1 };

/* Functions that return an int here return 0, an errno or ABANDONED. */

static int directory_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static int follow_links(const char *path, char target[PATH_MAX]) {
  if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
    return ENAMETOOLONG;
  for (int hops = 0; hops < MOST_LINKS; hops++) {
    char link[PATH_MAX];
    ssize_t length = readlink(target, link, sizeof link);
    if (length <= 0)
      return 0;
    int kept = link[0] == '/' ? 0 : directory_length(target);
    if (kept + length >= PATH_MAX)
      return ENAMETOOLONG;
    memcpy(target + kept, link, (size_t)length);
    target[kept + length] = '\0';
  }
  return ELOOP;
}

/* Closes `descriptor` in every case. */
static int fill_file(int descriptor, bool sync, colorsched_writer *writer, void *context) {
  FILE *file = fdopen(descriptor, "wb");
  if (!file) {
    int cause = errno;
    close(descriptor);
    return cause;
  }
  errno = 0;
  int cause = writer(context, file) ? ABANDONED : 0;
  if (ferror(file) || (!cause && (fflush(file) || (sync && fsync(descriptor) && errno != EINVAL))))
    cause = errno ? errno : EIO;
  if (fclose(file) && !cause)
    cause = errno;
  return cause;
}

/* Not mkstemp: its mode ignores the umask, which a library cannot read safely. */
static int create_beside(const char *target, mode_t mode, char name[PATH_MAX], int *descriptor) {
  for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    if (snprintf(name, PATH_MAX, "%.*s.colorsched-%ld-%d.tmp", directory_length(target), target,
                 (long)getpid(), attempt) >= PATH_MAX)
      return ENAMETOOLONG;
    *descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (*descriptor >= 0)
      return 0;
    if (errno != EEXIST)
      break;
  }
  return errno;
}

static int replace_file(const char *path, const struct stat *old, colorsched_writer *writer,
                        void *context) {
  char target[PATH_MAX];
  char temporary[PATH_MAX];
  int descriptor = -1;
  /* A rename would get past a file's write protection. */
  int cause = old && access(path, W_OK) ? errno : follow_links(path, target);
  if (!cause)
    cause = create_beside(target, old ? 0600 : 0666, temporary, &descriptor);
  if (cause)
    return cause;
  if (old)
    fchmod(descriptor, old->st_mode & 0777); /* may fail where a file system has no modes */
  cause = fill_file(descriptor, true, writer, context);
  if (!cause && rename(temporary, target))
    cause = errno;
  if (cause)
    unlink(temporary);
  return cause;
}

static int write_in_place(const char *path, colorsched_writer *writer, void *context) {
  int descriptor = open(path, O_WRONLY | O_CLOEXEC);
  return descriptor < 0 ? errno : fill_file(descriptor, false, writer, context);
}

static colorsched_status status_of(int cause) {
  switch (cause) {
  case ENOENT:
  case ENOTDIR:
  case EISDIR:
  case ELOOP:
  case ENAMETOOLONG:
  case EACCES:
    return COLORSCHED_ERROR_INVALID;
  case ENOMEM:
    return COLORSCHED_ERROR_MEMORY;
  default:
    return COLORSCHED_ERROR_IO;
  }
}

colorsched_status colorsched_file_write(const char *path, colorsched_writer *writer, void *context,
                                        colorsched_error *error) {
  if (!path || !writer)
    return FAIL_NULL(error, path ? "writer" : "path");
  struct stat old;
  bool exists = stat(path, &old) == 0;
  int cause = exists && !S_ISREG(old.st_mode)
                  ? write_in_place(path, writer, context)
                  : replace_file(path, exists ? &old : NULL, writer, context);
  if (!cause)
    return COLORSCHED_OK;
  if (cause == ABANDONED)
    return FAIL(error, COLORSCHED_ERROR_CALLBACK, "%s: the writer gave up", path);
  char reason[128] = "";
  strerror_r(cause, reason, sizeof reason);
  return FAIL(error, status_of(cause), "%s: cannot write: %s", path, reason);
}
