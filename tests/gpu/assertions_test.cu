// Faults that no call can return. Each ends a CUDA context, and so runs in a process of its own.
#include "gpu/support.cuh"
#include "support/quick_case.h"

#include <string>
#include <unistd.h>

namespace {

constexpr int n_rows = 1000;

// Pairs of rows on the GPU, for a runner that can plan again.
struct pairs {
  static constexpr int most = 9000;
  on_gpu<int32_t> indices{rows().data(), 2 * most};
  on_gpu<int32_t> ones{std::vector<int32_t>(2 * most, 1).data(), 2 * most};
  on_gpu<int32_t> out{nullptr, n_rows};
  colorsched_runner *runner = nullptr;
  cudaStream_t stream = nullptr;

  static std::vector<int32_t> rows() {
    std::vector<int32_t> drawn(2 * most);
    uint64_t state = 1;
    for (int32_t &row : drawn)
      row = static_cast<int32_t>(random_below(&state, n_rows));
    return drawn;
  }

  explicit pairs(uint32_t uses = COLORSCHED_USE_SCATTER) {
    colorsched_plan_options planning = options_for(COLORSCHED_QUICK);
    colorsched_runner_options how = gpu_options(COLORSCHED_I32, 1);
    how.uses = uses;
    how.max_elements = most;
    colorsched_sets first = sets(5000);
    ASSERT_OK(colorsched_runner_create_from_sets(&first, &planning, &how, &runner, &error));
    ASSERT_CUDA(cudaStreamCreate(&stream));
  }
  ~pairs() { colorsched_runner_destroy(runner); }

  colorsched_sets sets(int n) const {
    colorsched_sets made = colorsched_sets_fixed_i32(n, 2, indices.get(), n_rows);
    made.device = COLORSCHED_CUDA;
    return made;
  }
  void spoil() const {
    const int32_t bad = -3;
    cudaMemcpy(indices.get() + 15, &bad, sizeof bad, cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
  }
  colorsched_status replan(int n) const {
    colorsched_sets now = sets(n);
    return colorsched_runner_replan(runner, &now, stream, nullptr);
  }
  colorsched_status scatter(colorsched_error *error = nullptr) const {
    return colorsched_scatter(runner, ones.get(), out.get(), stream, error);
  }
  template <class Run> cudaGraphExec_t capture(Run run) const {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ck_assert_int_eq(run(), COLORSCHED_OK);
    ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
    ASSERT_CUDA(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    cudaGraphDestroy(graph);
    return replay;
  }
  int total() const {
    int sum = 0;
    for (int32_t count : out.fetched())
      sum += count;
    return sum;
  }
};

struct wrong_component {
  int component;
  __device__ void operator()(int element, colorsched::adder<int32_t, 2> &add) const {
    add(1, element == 7 ? component : 0, 1);
  }
};

struct wrong_corner {
  int corner;
  __device__ void operator()(int element, colorsched::rows<int32_t, 2> &mine) const {
    mine(element == 7 ? corner : 0)++;
  }
};

struct wrong_column {
  __device__ void operator()(int element, colorsched::matrix_adder<float, 3> &add) const {
    add(1, element == 7 ? 2 : 1, 1);
  }
};

template <class Code> void add_to_a_lacking_column(const Code &code) {
  pairs job;
  colorsched_sets sets = job.sets(100);
  colorsched_matrix *matrix = nullptr;
  ASSERT_OK(colorsched_matrix_create(&sets, nullptr, nullptr, &matrix, &error));
  colorsched::assemble(matrix, reinterpret_cast<float *>(job.out.get()), code);
  colorsched_matrix_destroy(matrix);
}

void bad_index_with_no_plan(int call, int width, bool is_captured) {
  pairs job;
  job.spoil();
  colorsched_sets sets = job.sets(100);
  sets.on_bad_index = is_captured ? COLORSCHED_ON_BAD_FAIL : COLORSCHED_ON_BAD_ASSERT;
  colorsched_order_free_options how =
      with_no_plan(gpu_options(call == 1 ? COLORSCHED_F32 : COLORSCHED_I32, width));
  size_t bytes = 0;
  ASSERT_OK(colorsched_order_free_workspace(&sets, &how, &bytes, &error));
  on_gpu<char> workspace(nullptr, bytes);
  on_gpu<double> rows(nullptr, n_rows * width);
  auto run = [&] {
    return call ? colorsched_order_free_scatter(&sets, &how, job.ones.get(), rows.get(),
                                                workspace.get(), bytes, job.stream, nullptr)
                : colorsched_fetch_rows(&sets, nullptr, rows.get(), job.ones.get(), job.stream,
                                        nullptr);
  };
  if (is_captured)
    cudaGraphLaunch(job.capture(run), job.stream);
  else
    run();
}

void replay_after_replan(int n, bool is_spoiled) {
  pairs job;
  cudaGraphExec_t replay = job.capture([&] { return job.scatter(); });
  if (is_spoiled)
    job.spoil();
  ck_assert_int_eq(job.replan(n), is_spoiled ? COLORSCHED_ERROR_INVALID : COLORSCHED_OK);
  cudaGraphLaunch(replay, job.stream);
}

const char bad_index[] = "element 7 lists the bad index -3";

const struct {
  const char *words;
  void (*run)();
} faults[] = {
    {bad_index, [] { bad_index_with_no_plan(0, 1, true); }},
    {bad_index, [] { bad_index_with_no_plan(1, 1, true); }},
    {bad_index, [] { bad_index_with_no_plan(1, 16, false); }},
    {bad_index, [] { bad_index_with_no_plan(2, 1, false); }},
    {bad_index,
     [] {
       pairs job;
       cudaGraphExec_t replay = job.capture([&] { return job.replan(5000); });
       job.spoil();
       cudaGraphLaunch(replay, job.stream);
     }},
    {"changes the counts", [] { replay_after_replan(9000, false); }},
    {"changes the counts", [] { replay_after_replan(4000, false); }},
    {"fails or", [] { replay_after_replan(5000, true); }},
    {"makes new colors",
     [] {
       pairs job(COLORSCHED_USE_EXCLUSIVE);
       cudaGraphExec_t replay = job.capture([&] {
         return colorsched::update(job.runner, job.out.get(), wrong_corner{1}, job.stream);
       });
       job.replan(5000);
       cudaGraphLaunch(replay, job.stream);
     }},
    {"element 7 uses corner 1, component 1",
     [] {
       pairs job(COLORSCHED_USE_ACCUMULATE);
       colorsched::accumulate(job.runner, job.out.get(), wrong_component{1});
     }},
    {"element 7 uses corner 2, component 0",
     [] {
       pairs job(COLORSCHED_USE_EXCLUSIVE);
       colorsched::update(job.runner, job.out.get(), wrong_corner{2});
     }},
    {"element 7 adds to its row 1 or column 2", [] { add_to_a_lacking_column(wrong_column{}); }},
    {"element 7 adds to its row 1 or column 2",
     [] { add_to_a_lacking_column(colorsched::may_rerun(wrong_column{})); }},
};

constexpr int n_faults = sizeof faults / sizeof *faults;

} // namespace

START_TEST(in_a_process_of_its_own) {
  faults[_i].run();
  printf("then %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
END_TEST

START_TEST(a_fault_is_named_and_fails_the_context) {
  std::string command =
      "FAULT=" + std::to_string(_i) + " /proc/" + std::to_string(getpid()) + "/exe 2>&1";
  FILE *child = popen(command.c_str(), "r");
  ck_assert(child);
  std::string output;
  for (int next; (next = fgetc(child)) != EOF;)
    output += static_cast<char>(next);
  pclose(child);
  ck_assert_msg(output.find(faults[_i].words) != std::string::npos &&
                    output.find("then cudaErrorAssert") != std::string::npos,
                "%.900s", output.c_str());
}
END_TEST

START_TEST(a_graph_lasts_through_replans_of_the_same_counts) {
  pairs job(_i ? COLORSCHED_USE_ALL : COLORSCHED_USE_SCATTER);
  cudaGraphExec_t replay = job.capture([&] { return job.scatter(); });
  ck_assert(!job.replan(9000) && !job.scatter() && !job.replan(5000));
  ASSERT_CUDA(cudaGraphLaunch(replay, job.stream));
  ck_assert_int_eq(job.total(), 28000);
  cudaGraphExecDestroy(replay);
}
END_TEST

START_TEST(a_run_fails_after_a_replay_of_other_counts) {
  pairs job;
  cudaGraphExec_t replay =
      job.capture([&] { return job.replan(9000) ? COLORSCHED_ERROR_INVALID : job.scatter(); });
  ASSERT_FAILS(job.scatter(&error), COLORSCHED_ERROR_STALE, "only been captured");
  ck_assert(!job.replan(5000) && !job.scatter());
  ASSERT_CUDA(cudaGraphLaunch(replay, job.stream));
  ASSERT_FAILS(job.scatter(&error), COLORSCHED_ERROR_STALE, "has been replayed");
  ck_assert(!job.replan(9000));
  ASSERT_CUDA(cudaGraphLaunch(replay, job.stream));
  ASSERT_OK(job.scatter(&error));
  ck_assert_int_eq(job.total(), 10000 + 3 * 18000);
  cudaGraphExecDestroy(replay);
}
END_TEST

START_TEST(a_capture_does_not_mend_a_failed_replan) {
  pairs job;
  job.spoil();
  ck_assert_int_eq(job.replan(5000), COLORSCHED_ERROR_INVALID);
  cudaGraphExecDestroy(job.capture([&] { return job.replan(5000); }));
  ASSERT_FAILS(job.scatter(&error), COLORSCHED_ERROR_STALE, "only been captured");
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu assertions", &tests);
  if (const char *fault = getenv("FAULT")) {
    int number = static_cast<int>(strtol(fault, nullptr, 10));
    tcase_add_loop_test(tests, in_a_process_of_its_own, number, number + 1);
    return suite;
  }
  tcase_add_loop_test(tests, a_graph_lasts_through_replans_of_the_same_counts, 0, 2);
  tcase_add_test(tests, a_run_fails_after_a_replay_of_other_counts);
  tcase_add_test(tests, a_capture_does_not_mend_a_failed_replan);
  TCase *failing = tcase_create("failing");
  tcase_set_tags(failing, "slow"); // and compute-sanitizer would count each as an error
  tcase_add_loop_test(failing, a_fault_is_named_and_fails_the_context, 0, n_faults);
  suite_add_tcase(suite, failing);
  return suite;
}
