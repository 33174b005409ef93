#include "progress.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char activity[64];
static int columns_drawn;

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* A thread draws, since the library's long calls do not report back. */
static void *draw(void *unused) {
  double started = seconds_now();
  sleep(1);
  while (!pthread_mutex_lock(&lock)) {
    if (activity[0]) {
      char line[96];
      snprintf(line, sizeof line, "%s... %.0f s", activity, seconds_now() - started);
      columns_drawn = fprintf(stderr, "\r%-*s", columns_drawn, line) - 1;
    }
    pthread_mutex_unlock(&lock);
    nanosleep(&(struct timespec){.tv_nsec = 250000000}, NULL);
  }
  return unused;
}

void progress_start(void) {
  pthread_t drawer;
  if (isatty(STDERR_FILENO) && !pthread_create(&drawer, NULL, draw, NULL))
    pthread_detach(drawer);
}

void progress_show(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pthread_mutex_lock(&lock);
  vsnprintf(activity, sizeof activity, format, arguments);
  pthread_mutex_unlock(&lock);
  va_end(arguments);
}

void progress_hide(void) {
  pthread_mutex_lock(&lock);
  activity[0] = 0;
  if (columns_drawn > 0)
    fprintf(stderr, "\r%*s\r", columns_drawn, "");
  columns_drawn = 0;
  pthread_mutex_unlock(&lock);
}
