#include "source.h"

#include "support/error.h"
#include "support/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 1 << 16, MAX_LINE = 1 << 30, MESSAGE = sizeof(colorsched_error){0}.message };

/* Quoted text may hold terminal codes, or characters that pass for a blank or a digit. */
static void append_visibly(char *message, const char *text) {
  size_t length = strlen(message);
  for (; *text && length + sizeof "\\xff" < MESSAGE; text++) {
    unsigned char byte = (unsigned char)*text;
    length +=
        (size_t)sprintf(message + length, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
  }
}

static void compose(const source *in, char *message, const char *format, va_list arguments) {
  char where[40] = "";
  char cause[MESSAGE];
  if (in->binary)
    snprintf(where, sizeof where, ": byte %" PRId64,
             in->dropped + (in->next - (char *)in->buffer.data));
  else if (in->line)
    snprintf(where, sizeof where, ":%" PRId64, in->line);
  /* Of an overlong path the end matters, and the cause must still fit. */
  const char *path = in->path + max64(0, (int64_t)strlen(in->path) - MESSAGE / 2);
  snprintf(message, MESSAGE, "%s%s: ", path, where);
  vsnprintf(cause, sizeof cause, format, arguments);
  append_visibly(message, cause);
}

void source_refuse(source *in, colorsched_status status, const char *format, ...) {
  if (in->status)
    return;
  char message[MESSAGE];
  va_list arguments;
  va_start(arguments, format);
  compose(in, message, format, arguments);
  va_end(arguments);
  in->status = FAIL(in->error, status, "%s", message);
}

void source_warn(source *in, const char *format, ...) {
  if (in->status)
    return;
  char message[MESSAGE];
  va_list arguments;
  va_start(arguments, format);
  compose(in, message, format, arguments);
  va_end(arguments);
  if (!notes_add(in->warnings, message))
    source_fail_memory(in);
}

static size_t read_bytes(source *in, void *to, size_t count) {
  size_t got = stored_read(in, to, count);
  in->ended = got < count;
  return got;
}

static size_t read_utf16(source *in, char *to) {
  char raw[CHUNK / 2 + 2];
  char *from = raw;
  size_t room = CHUNK;
  size_t left = read_bytes(in, raw, CHUNK / 2);
  if (iconv(in->to_utf8, &from, &left, &to, &room) == (size_t)-1 && errno == EINVAL) {
    left += read_bytes(in, from + left, 2); /* the other half of a surrogate pair */
    iconv(in->to_utf8, &from, &left, &to, &room);
  }
  if (left)
    source_fail(in, "the UTF-16 text is damaged");
  return CHUNK - room;
}

/* Adds to the bytes from `next` on, and gives up the current line. */
static bool fill(source *in) {
  if (in->ended || in->status)
    return false;
  int64_t used = in->next - (char *)in->buffer.data;
  int64_t kept = in->filled - in->next;
  if (used)
    memmove(in->buffer.data, in->next, (size_t)kept);
  in->dropped += used;
  bool fits = array_reserve(&in->buffer, kept + CHUNK + 1, 1);
  in->next = in->buffer.data;
  in->filled = in->next + kept;
  if (!fits)
    source_fail_memory(in);
  else
    in->filled += in->utf16 ? read_utf16(in, in->filled) : read_bytes(in, in->filled, CHUNK);
  *in->filled = 0;
  in->at = ""; /* never written to */
  return !in->status && in->filled > in->next + kept;
}

static void open_file(source *in, const char *path) {
  int file = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
  struct stat about;
  in->stored.file = file;
  if (file < 0 || fstat(file, &about))
    source_fail(in, "cannot open: %s", strerror(errno));
  else if (S_ISDIR(about.st_mode))
    source_fail(in, "cannot open: %s", strerror(EISDIR));
  else
    stored_start(in);
}

static void read_byte_order_mark(source *in) {
  in->filled += read_bytes(in, in->next, 2);
  *in->filled = 0;
  bool little = !strcmp(in->next, "\xff\xfe");
  if (little || !strcmp(in->next, "\xfe\xff")) {
    in->to_utf8 = iconv_open("UTF-8", little ? "UTF-16LE" : "UTF-16BE");
    in->utf16 = (intptr_t)in->to_utf8 != -1;
    in->filled = in->next;
    if (!in->utf16)
      source_refuse(in, COLORSCHED_ERROR_UNSUPPORTED, "cannot read UTF-16: save it as UTF-8");
  }
  fill(in);
  while (!strncmp(in->next, "\xef\xbb\xbf", 3))
    in->next += 3;
}

void source_open(source *in, const char *path, notes *warnings, colorsched_error *error) {
  *in = (source){.at = "",
                 .path = strcmp(path, "-") ? path : "<stdin>",
                 .error = error,
                 .warnings = warnings,
                 .stored.file = -1};
  in->next = in->filled = in->at;
  in->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (in->c_locale)
    in->callers_locale = uselocale(in->c_locale);
  if (!in->c_locale || !array_reserve(&in->buffer, CHUNK, 1)) {
    source_fail_memory(in);
    return;
  }
  open_file(in, path);
  if (in->status)
    return;
  in->next = in->filled = in->buffer.data;
  read_byte_order_mark(in);
}

colorsched_status source_close(source *in) {
  if (in->stored.file >= 0) {
    source_leave(in);
    do
      in->next = in->filled;
    while (in->stored.gzipped && fill(in));
    stored_close(in);
  }
  if (in->utf16)
    iconv_close(in->to_utf8);
  if (in->c_locale) {
    uselocale(in->callers_locale);
    freelocale(in->c_locale);
  }
  free(in->buffer.data);
  return in->status;
}

/* A mesh packs to a tenth or a fiftieth of its size, but zeros and blanks to a thousandth. */
bool source_may_hold(source *in, int64_t count) {
  enum { ALWAYS_HELD = 4 << 20, MOST_RATIO = 200 };
  if (count > ALWAYS_HELD + MOST_RATIO * in->stored.n_read)
    source_refuse(in, COLORSCHED_ERROR_LIMIT,
                  "the data inflates to over %d times its size, which is the limit: if the file is "
                  "sound, save it without compression",
                  MOST_RATIO);
  return !in->status;
}

bool source_line(source *in) {
  int64_t length = 0;
  do {
    length += (int64_t)strcspn(in->next + length, "\r\n");
    if (length > MAX_LINE) {
      in->line++;
      source_refuse(in, COLORSCHED_ERROR_LIMIT, "the line is longer than 1 GiB");
    }
    /* One byte more tells CR from CRLF. */
  } while (in->next + length + (in->next[length] == '\r') == in->filled &&
           source_may_hold(in, length) && fill(in));
  in->at = "";
  if (in->status || in->next == in->filled)
    return false;
  in->line++;
  char *end = in->next + length;
  if (!*end && end < in->filled) {
    source_fail(in, "a NUL byte, where text was expected");
    return false;
  }
  in->at = in->next;
  in->next = end + (*end != 0);
  if (*end == '\r' && end[1] == '\n')
    in->next++;
  *end = 0;
  return true;
}

bool source_has(source *in, int64_t count) {
  while (in->filled - in->next < count && fill(in))
    continue;
  return !in->status && in->filled - in->next >= count;
}

void source_skip_lines(source *in, int64_t count) {
  while (in->line < count && source_line(in))
    continue;
  source_has(in, CHUNK);
  in->at = "";
}

void source_skip(source *in, int64_t count) {
  while (count > 0 && source_has(in, 1)) {
    int64_t step = min64(count, in->filled - in->next);
    in->next += step;
    count -= step;
  }
  if (count > 0)
    source_fail(in, "the file ends inside binary data");
}

bool source_skip_through(source *in, const char *marker) {
  size_t length = strlen(marker);
  while (source_has(in, (int64_t)length)) {
    if (!memcmp(in->next, marker, length)) {
      in->next += length;
      return true;
    }
    char *candidate = memchr(in->next + 1, marker[0], (size_t)(in->filled - in->next - 1));
    in->next = candidate ? candidate : in->filled;
  }
  return false;
}
