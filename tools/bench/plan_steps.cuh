// Whole steps by a plan's own calls, with default options and the elements in the given order.
#ifndef BENCH_PLAN_STEPS_CUH
#define BENCH_PLAN_STEPS_CUH

#include "judge.cuh"

// `step(plan, out, stream)` makes the call. Adds these for the NAME plan, whose indices lie on the
// host, and for plan-gpu:
//   NAME-step    the call, which replaces
//   NAME-set-up  making the plan and the first call, by the host's clock
template <class T, class Step>
void measure_plan_steps(report &results, judge<T> &judged, const cells &sets, int width,
                        const Step &step) {
  lazy<device_array<int>> on_device([&] { return device_array<int>(sets.rows); });
  auto out = colorsched::replace(colorsched::rows_of(judged.out(), width));
  for (bool is_on_gpu : {false, true}) {
    std::string name = is_on_gpu ? "plan-gpu" : "plan";
    auto make = [&] {
      return colorsched::plan(is_on_gpu ? on_device->get() : sets.rows.data(), sets.size(),
                              sets.arity, sets.n_rows);
    };
    lazy<colorsched::plan> plan(make);
    judged.measure_step(name + "-step", [&](cudaStream_t stream) { step(*plan, out, stream); });
    results.measure(name + "-set-up", [&] {
      colorsched::plan fresh;
      return wall_microseconds(
          is_on_gpu ? 5 : 1, [&] { step(fresh = make(), out, nullptr); }, [&] { fresh = {}; });
    });
  }
}

#endif
