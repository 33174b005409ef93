/* Writing an output so that a signal leaves the old file and no temporary one. */
#include "job.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
enum { N_STOP_SIGNALS = sizeof stop_signals / sizeof *stop_signals };

static atomic_int caught;

static void note_signal(int number) { caught = number; }

bool should_stop(FILE *file) { return caught || ferror(file); }

typedef struct content {
  colorsched_writer *writer;
  void *context;
} content;

static int write_unless_stopped(void *context, FILE *file) {
  const content *what = context;
  return what->writer(what->context, file) || caught;
}

colorsched_status flush_stdout(colorsched_error *error) {
  if (fflush(stdout) || ferror(stdout))
    return FAILURE(error, COLORSCHED_ERROR_IO, "cannot write to standard output: %s",
                   strerror(errno));
  return COLORSCHED_OK;
}

colorsched_status job_write(job *j, const output *out, colorsched_writer *writer, void *context) {
  if (!out->path) {
    progress_hide();
    writer(context, stdout);
    return flush_stdout(&j->error);
  }
  progress_show("writing");
  struct sigaction noting = {.sa_handler = note_signal};
  struct sigaction usual[N_STOP_SIGNALS];
  for (int i = 0; i < N_STOP_SIGNALS; i++)
    if (!sigaction(stop_signals[i], NULL, &usual[i]) && usual[i].sa_handler != SIG_IGN)
      sigaction(stop_signals[i], &noting, NULL);
  colorsched_status status = out->kind == PLAN_FILE
                                 ? colorsched_plan_save(j->plan, out->path, &j->error)
                                 : colorsched_file_write(out->path, write_unless_stopped,
                                                         &(content){writer, context}, &j->error);
  for (int i = 0; i < N_STOP_SIGNALS; i++)
    sigaction(stop_signals[i], &usual[i], NULL);
  if (caught) {
    progress_hide();
    raise(caught);
  }
  return status;
}
