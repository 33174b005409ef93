// Internal: the loops over a batch of elements that colorsched.hpp compiles into the caller's
// program, and hands to the library's threads.
#ifndef COLORSCHED_DETAIL_BATCHES_HPP
#define COLORSCHED_DETAIL_BATCHES_HPP

#include "contributions.hpp"
#include "strands/turns.hpp"

#include <atomic>
#include <exception>

namespace colorsched::detail {

// An exception must not leave an OpenMP region, so the first one is kept until the run has ended.
template <class Batch> struct guarded_batches {
  const Batch &batch;
  std::atomic<bool> has_failed{false};
  std::exception_ptr failure = nullptr;

  // Not inlined, so that the element code has a single caller, into which it is.
  __attribute__((noinline)) static int fill(void *context, const int32_t *elements, int32_t n,
                                            void *values, int /*thread*/) {
    auto &self = *static_cast<guarded_batches *>(context);
#ifdef __cpp_exceptions
    try {
      self.batch(elements, n, values);
    } catch (...) {
      if (!self.has_failed.exchange(true))
        self.failure = std::current_exception();
      return 1;
    }
#else
    self.batch(elements, n, values);
#endif
    return 0;
  }

  static int in_place(void *context, const int32_t *elements, int32_t n, int thread) {
    return fill(context, elements, n, nullptr, thread);
  }
};

class cpu_call : public colorsched_detail_run {
public:
  explicit cpu_call(colorsched_detail_run run) : colorsched_detail_run(run) {}

  colorsched_status fetch(colorsched_detail_call_kind kind, colorsched_error *error) {
    return fetch_call(*this, kind, error, colorsched_detail_fetch_cpu);
  }

  colorsched_status fetch(colorsched_detail_call_kind kind, const rows_argument &given,
                          colorsched_error *error) {
    return given.fetch(*this, kind, error, colorsched_detail_fetch_cpu);
  }

  slip_target slips_of(int element) { return {element, &slip_}; }

  // `batch(elements, n, values)` fills the values, or if they are NULL writes in place.
  template <class Batch>
  colorsched_status run(bool can_fill, const Batch &batch, colorsched_error *error) {
    guarded_batches<Batch> guarded{batch};
    colorsched_status status = carry_out(*this, error, [&] {
      colorsched_detail_run_on_cpu(this, can_fill ? guarded.fill : nullptr, guarded.in_place,
                                   &guarded);
      return colorsched_detail_slip_status(&slip_, error);
    });
    if (guarded.failure)
      std::rethrow_exception(guarded.failure);
    return status;
  }

  template <class Visit> colorsched_status visit(colorsched_error *error, const Visit &one) {
    auto batch = [&](const int32_t *elements, int32_t n, void * /*values*/) {
      for (int32_t i = 0; i < n; i++)
        one(elements[i]);
    };
    return run(false, batch, error);
  }

private:
  colorsched_detail_slip slip_{};
};

// The call's rows, copied to where the element code's stores cannot seem to change them.
template <class View> struct cpu_rows {
  using T = typename View::scalar;
  colorsched_detail_sets sets;
  int64_t stride;
  T *columns[View::width];

  explicit cpu_rows(const cpu_call &call) : sets(call.call->sets), stride(call.rows.stride) {
    for (int w = 0; w < View::width; w++)
      columns[w] = component<T>(call.rows, w);
  }

  // Negative for a corner that is skipped or lacking.
  int row(int element, int corner) const {
    return corner < colorsched_detail_arity(&sets, element)
               ? colorsched_detail_row(&sets, element, corner)
               : -1;
  }

  T &cell(int row, int w) const { return columns[w][row * stride]; }
};

template <class Adder, class T>
void combine_in_place(const cpu_rows<Adder> &out, int element, const T *values) {
  auto combine = [&](int corner, int row) {
    COLORSCHED_DETAIL_UNROLL
    for (int w = 0; w < Adder::width; w++)
      if (row >= 0)
        out.cell(row, w) = operation_on<T, Adder::op>::combine(out.cell(row, w),
                                                               values[corner * Adder::width + w]);
  };
  if (out.sets.rows && !out.sets.start && out.sets.max_arity == Adder::arity) {
    COLORSCHED_DETAIL_UNROLL
    for (int corner = 0; corner < Adder::arity; corner++)
      combine(corner, out.sets.rows[int64_t{element} * Adder::arity + corner]);
  } else {
    for (int corner = 0; corner < Adder::arity; corner++)
      combine(corner, out.row(element, corner));
  }
}

template <class Code>
colorsched_status accumulate_on_cpu(cpu_call &call, const Code &code, colorsched_error *error) {
  using Adder = view_of<Code>;
  using T = typename Adder::scalar;
  if (colorsched_status status =
          check_view(*call.call, {Adder::arity, Adder::width, type_of<T>(), Adder::op}, error))
    return status;
  auto run_batch = [&](const int32_t *elements, int32_t n, void *batch) {
    const bool verifies = call.call->slip;
    const cpu_rows<Adder> out(call);
    T *next = static_cast<T *>(batch);
    for (int32_t i = 0; i < n; i++) {
      T values[Adder::arity * Adder::width];
      slip_target slips = call.slips_of(elements[i]);
      run_adder<Adder>(values, nullptr, slips, [&](Adder &add) { code(int{elements[i]}, add); });
      if (verifies)
        note_lacking_corners<Adder>(slips, colorsched_detail_arity(&out.sets, elements[i]), values);
      if (!batch) {
        combine_in_place(out, elements[i], values);
        continue;
      }
      int count = colorsched_detail_arity(&out.sets, elements[i]) * Adder::width;
      for (int j = 0; j < Adder::arity * Adder::width; j++)
        if (j < count)
          *next++ = values[j];
    }
  };
  return call.run(true, run_batch, error);
}

template <class Code>
colorsched_status update_on_cpu(cpu_call &call, const Code &code, colorsched_error *error) {
  using Rows = view_of<Code>;
  using T = typename Rows::scalar;
  if (colorsched_status status =
          check_view(*call.call, {Rows::arity, Rows::width, type_of<T>()}, error))
    return status;
  const cpu_rows<Rows> x(call);
  return call.visit(error, [&](int element) {
    T spare[Rows::width] = {};
    Rows mine;
    access::slip(mine) = call.slips_of(element);
    for (int corner = 0; corner < Rows::arity; corner++) {
      int row = x.row(element, corner);
      access::skipped(mine)[corner] = row < 0;
      for (int w = 0; w < Rows::width; w++)
        access::cells(mine)[corner][w] = row < 0 ? &spare[w] : &x.cell(row, w);
    }
    code(element, mine);
  });
}

template <class Code>
colorsched_status assemble_on_cpu(colorsched_runner *runner, const Code &code,
                                  colorsched_error *error) {
  using Assembler = view_of<Code>;
  cpu_call call(run_of(runner, nullptr));
  colorsched_status status = call.fetch(assembly_by(Assembler::team::size()), error);
  if (!status)
    status = check_arity(*call.call, Assembler::arity, error);
  if (status)
    return status;
  const assembly_job job(*call.call);
  return call.visit(error, [&](int element) {
    Assembler mine;
    access::state(mine) = {&job, element, true};
    code(element, mine);
  });
}

} // namespace colorsched::detail

#endif
