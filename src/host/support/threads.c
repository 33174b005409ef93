#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for floating-point traps

#include "support/threads.h"

#include "support/error.h"
#include "support/float_mode.h"
#include "support/numbers.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/stat.h>

static atomic_bool forking_with_threads;
static bool threads_were_lost;

/* Linux gives this folder two links, and one for each thread. */
static void before_fork(void) {
  struct stat tasks;
  forking_with_threads = stat("/proc/self/task", &tasks) || tasks.st_nlink != 3;
}

static void in_child(void) { threads_were_lost |= forking_with_threads; }

/* At load, since the program may start OpenMP's threads itself before it first calls us. */
__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(before_fork, NULL, in_child);
}

int usable_threads(int wanted) { return threads_were_lost ? 1 : wanted; }

colorsched_status check_threads(int32_t threads, colorsched_error *error) {
  if (threads < 0 || threads > COLORSCHED_MAX_THREADS)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`threads` is %d; it must be from 0 to %d",
                threads, COLORSCHED_MAX_THREADS);
  return COLORSCHED_OK;
}

int threads_or_default(int32_t threads) {
  return threads ? threads : min32(omp_get_max_threads(), COLORSCHED_MAX_THREADS);
}

void run_as_callers_loop(int threads, void (*work)(void *context), void *context) {
  int traps = fegetexcept();
  int raised = 0;
#pragma omp parallel num_threads(usable_threads(threads)) reduction(| : raised)
  {
    fenv_t callers = enter_default_float_mode();
    if (traps > 0)
      feenableexcept(traps);
    work(context);
    raised = fetestexcept(FE_ALL_EXCEPT);
    fesetenv(&callers);
  }
  feraiseexcept(raised & ~traps & ~fetestexcept(FE_ALL_EXCEPT));
}
