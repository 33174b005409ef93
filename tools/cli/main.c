/* The colorsched command. */
#include "job.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXIT_UNVERIFIED = 1, EXIT_BAD_INPUT = 2, EXIT_MACHINE = 3 };

static int exit_status(colorsched_status status, command which) {
  switch (status) {
  case COLORSCHED_OK:
    return 0;
  case COLORSCHED_ERROR_MISMATCH:
    return EXIT_UNVERIFIED;
  case COLORSCHED_ERROR_CONFLICT:
  case COLORSCHED_ERROR_STALE:
  case COLORSCHED_ERROR_DAMAGED:
    return which == VERIFY ? EXIT_UNVERIFIED : EXIT_BAD_INPUT;
  case COLORSCHED_ERROR_MEMORY:
  case COLORSCHED_ERROR_DEVICE:
  case COLORSCHED_ERROR_IO:
    return EXIT_MACHINE;
  default:
    return EXIT_BAD_INPUT;
  }
}

static bool working;

/* OpenMP exits with 1 when it cannot start a thread, which would read as a failed verification. */
static void correct_early_exit(void) {
  if (!working)
    return;
  fputs("colorsched: could not start its threads: try fewer --threads, or more memory\n", stderr);
  _exit(EXIT_MACHINE);
}

static colorsched_status execute(job *j) {
  static colorsched_status (*const commands[N_COMMANDS])(job *) = {
      command_info, command_plan, command_run, command_verify, command_bench, command_graph};
  const request *r = &j->request;
  if (r->action == SHOW_HELP)
    print_help(r->command);
  if (r->action == SHOW_VERSION)
    printf("colorsched %s\n", colorsched_version());
  if (r->action != EXECUTE)
    return COLORSCHED_OK;

  j->report = json_object();
  progress_start();
  atexit(correct_early_exit);
  working = true;
  colorsched_status status = commands[r->command](j);
  working = false;
  progress_hide();
  if (!r->json || exit_status(status, r->command) > EXIT_UNVERIFIED)
    return status;
  if (j->report_failed)
    return NO_MEMORY(&j->error, "the JSON report");
  json_dumpf(j->report, stdout, 0);
  putchar('\n');
  return status;
}

int main(int argc, char **argv) {
  /* A closed pipe and a file size limit then fail the write, as a full disk does. */
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  job j = {.error = {.element = -1, .other_element = -1, .row = -1}};
  colorsched_status status = request_parse(argc, argv, &j.request, &j.error);
  if (!status)
    status = execute(&j);
  if (!status)
    status = flush_stdout(&j.error);
  if (status) {
    fflush(stdout);
    fputs("colorsched: ", stderr);
    put_plain(j.error.message, stderr);
    fputc('\n', stderr);
  }
  job_free(&j);
  return exit_status(status, j.request.command);
}
