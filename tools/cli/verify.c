#include "order_free.h"

/* The name of a failure that is a verdict on the plan or an engine; NULL for any other. */
static const char *verdict_of(colorsched_status status) {
  switch (status) {
  case COLORSCHED_ERROR_CONFLICT:
    return "conflict";
  case COLORSCHED_ERROR_MISMATCH:
    return "mismatch";
  case COLORSCHED_ERROR_STALE:
    return "stale";
  case COLORSCHED_ERROR_DAMAGED:
    return "damaged";
  default:
    return NULL;
  }
}

static void record(job *j, const char *device, const char *check, const char *outcome,
                   const char *detail) {
  job_report_item(j, "checks", "{s:s, s:s, s:s, s:o}", "device", device, "check", check, "result",
                  outcome, "detail", json_text(detail));
  if (!job_talks(j))
    return;
  printf("  %-5s %-10s %-8s ", device, check, outcome);
  put_plain(detail, stdout);
  putchar('\n');
  fflush(stdout);
}

static const char order_free[] = "order-free";

static void describe_success(const job *j, const colorsched_runner_options *how, const char *check,
                             char *text, size_t size) {
  bool ordered = j->plan_info.method == COLORSCHED_ORDERED && check != order_free;
  int32_t runs = j->request.repeats;
  if (how->uses == COLORSCHED_USE_EXCLUSIVE)
    snprintf(text, size, "updates that do not commute match a serial replay");
  else if (how->engine == COLORSCHED_ENGINE_ATOMIC)
    snprintf(text, size, "matches the serial loop");
  else
    snprintf(text, size, "matches %sthe serial loop%s; same bits in %d run%s%s",
             check == order_free ? "" : "atomics and ", ordered ? " (bit for bit)" : "", runs,
             plural(runs), how->device == COLORSCHED_CPU ? "" : " and on the CPU");
}

/* A mismatch goes to `first_mismatch`, so that the other engines still get their turn. */
static colorsched_status check_runner(job *j, const colorsched_runner_options *how,
                                      const char *check, colorsched_error *first_mismatch) {
  const char *device = device_names[how->device];
  progress_show("verifying %s on %s", check, device);
  colorsched_verify_options options = colorsched_verify_defaults();
  options.repeats = j->request.repeats;
  colorsched_status status =
      check == order_free ? verify_order_free(j, how, &options)
                          : colorsched_verify_plan(j->plan, &j->sets, how, &options, &j->error);
  if (!status) {
    char detail[128];
    describe_success(j, how, check, detail, sizeof detail);
    record(j, device, check, "ok", detail);
  } else if (status == COLORSCHED_ERROR_UNSUPPORTED && j->request.any_engine) {
    record(j, device, check, "skipped", j->error.message);
  } else if (status == COLORSCHED_ERROR_MISMATCH) {
    record(j, device, check, "failed", j->error.message);
    describe_failure(&j->error, status, "%s on %s: %s", check, device, j->error.message);
    if (!first_mismatch->status)
      *first_mismatch = j->error;
  } else {
    return status;
  }
  return COLORSCHED_OK;
}

static colorsched_status check_device(job *j, colorsched_device device,
                                      colorsched_error *first_mismatch) {
  const request *r = &j->request;
  const char *name = device_names[device];
  if (!r->any_device && device != r->running.device) {
    record(j, name, "device", "skipped", "--device names the other one");
    return COLORSCHED_OK;
  }
  if (colorsched_device_query(device, j->device_name, sizeof j->device_name, &j->error)) {
    record(j, name, "device", "skipped", j->error.message);
    return COLORSCHED_OK;
  }
  record(j, name, "device", "ok", j->device_name);
  colorsched_runner_options how = r->running;
  how.device = device;
  for (how.engine = 0; engine_names[how.engine]; how.engine++)
    if (r->any_engine || how.engine == r->running.engine)
      CHECK(check_runner(j, &how, engine_names[how.engine], first_mismatch));
    else
      record(j, name, engine_names[how.engine], "skipped", "--engine names another");
  how.engine = COLORSCHED_ENGINE_AUTO;
  if (r->any_engine)
    CHECK(check_runner(j, &how, order_free, first_mismatch));
  else
    record(j, name, order_free, "skipped", "--engine names another");
  how.uses = COLORSCHED_USE_EXCLUSIVE;
  how.op = COLORSCHED_ADD; /* the updates bring their own arithmetic, and take no other */
  if (device == COLORSCHED_CPU)
    return check_runner(j, &how, "exclusive", first_mismatch);
  record(j, name, "exclusive", "skipped", "the replay runs on the CPU only");
  return COLORSCHED_OK;
}

static colorsched_status check_everything(job *j) {
  CHECK(job_plan(j));
  progress_show("checking the plan");
  CHECK(job_blame(j, j->request.path, colorsched_plan_check(j->plan, &j->sets, &j->error)));
  CHECK(job_check_ties(j));
  if (job_talks(j))
    job_print_heading(j);
  record(j, "host", "schedule", "ok", "no two elements can write one row at the same time");
  colorsched_error first_mismatch = {.status = COLORSCHED_OK};
  CHECK(check_device(j, COLORSCHED_CPU, &first_mismatch));
  CHECK(check_device(j, COLORSCHED_CUDA, &first_mismatch));
  if (first_mismatch.status)
    j->error = first_mismatch;
  return job_blame(j, j->request.path, first_mismatch.status);
}

static void report_failure(job *j, const char *verdict) {
  const colorsched_error *error = &j->error;
  char name[COLORSCHED_NAME_SIZE];
  const char *row = job_row_name(j, error->row, name);
  job_report(j, "{s:s, s:o, s:o*, s:o*, s:o*}", "failure", verdict, "message",
             json_text(error->message), "element",
             error->element < 0 ? NULL : json_integer(error->element), "other_element",
             error->other_element < 0 ? NULL : json_integer(error->other_element), "row",
             row ? json_text(row) : NULL);
}

colorsched_status command_verify(job *j) {
  if (!j->request.any_device)
    CHECK(job_choose_device(j));
  CHECK(job_read(j));
  job_report(j, "{s:i, s:[]}", "repeats", j->request.repeats, "checks");
  colorsched_status status = check_everything(j);
  const char *verdict = verdict_of(status);
  if (status && !verdict)
    return status;
  job_report(j, "{s:b}", "ok", !status);
  if (verdict)
    report_failure(j, verdict);
  if (job_talks(j))
    printf(verdict ? "FAILED: %s\n" : "%s\n", verdict ? verdict : "verified");
  return status;
}
