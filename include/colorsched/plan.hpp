// A plan in C++, and the scatter with none. Include colorsched.hpp.
#ifndef COLORSCHED_PLAN_HPP
#define COLORSCHED_PLAN_HPP

#include "arrays.hpp"
#include "detail/reach.hpp"

#include <memory>

namespace colorsched {

// Owns a colorsched_plan. Its calls run where their output lies, as calls.h describes: the first of
// a kind builds what it needs, and later ones neither allocate nor wait. They throw
// colorsched::error.
//
// Under nvcc, a __device__ lambda is for the GPU and a plain one for the CPU. A __host__ __device__
// lambda serves both. A struct is for the GPU, unless it has `static constexpr bool host_device =
// true`. runner.cuh says more of each call.
class plan {
public:
  plan() = default;

  // Each element lists `arity` rows. The indices are copied. On a GPU they are read in `stream`,
  // and get a quick plan there.
  plan(const detail::in_array &indices, int64_t n_elements, int64_t arity, int64_t n_rows,
       stream_t stream = nullptr)
      : plan(fixed_sets(indices, n_elements, arity, n_rows, stream)) {}

  plan(const detail::in_array &indices, int64_t n_elements, int64_t arity, int64_t n_rows,
       colorsched_method method, stream_t stream = nullptr)
      : plan(fixed_sets(indices, n_elements, arity, n_rows, stream), method) {}

  explicit plan(const colorsched_sets &sets) { make(colorsched_plan_create, &sets, nullptr); }

  plan(const colorsched_sets &sets, const colorsched_plan_options &options) {
    make(colorsched_plan_create, &sets, &options);
  }

  plan(const colorsched_sets &sets, colorsched_method method) {
    colorsched_plan_options options = colorsched_plan_options_defaults();
    options.method = method;
    make(colorsched_plan_create, &sets, &options);
  }

  // Takes over a plan from the C interface.
  explicit plan(colorsched_plan *made) : own_(made) {
    detail::call_or_throw(colorsched_plan_shape, made, &shape_);
  }

  static plan load(const std::string &path, const colorsched_sets &sets) {
    plan loaded;
    loaded.make(colorsched_plan_load, path.c_str(), &sets);
    return loaded;
  }

  void save(const std::string &path) const {
    detail::call_or_throw(colorsched_plan_save, get(), path.c_str());
  }

  // For the C interface.
  colorsched_plan *get() const { return own_.get(); }

  const colorsched_shape &shape() const { return shape_; }

  // For your own loop. It lies on the host, and lasts as long as the plan.
  colorsched_schedule schedule() const {
    colorsched_schedule lent;
    detail::call_or_throw(colorsched_plan_schedule, get(), &lent);
    return lent;
  }

  // colorsched_plan_reorder, into arrays of 32-bit integers on the host. Returns the plan for data
  // that is stored so.
  plan reorder(int32_t *old_element, int32_t *new_row = nullptr) const {
    plan reordered;
    reordered.make(colorsched_plan_reorder, get(), old_element, new_row);
    return reordered;
  }

  // Combines a value for each listed entry into its row of `out`.
  void scatter(const detail::in_array &values, const detail::out_array &out, colorsched_op op,
               stream_t stream = nullptr) const {
    detail::fitted_scatter fitted(shape_, values, out, op);
    detail::call_or_throw(colorsched_plan_scatter_strided, get(), &fitted.values, &fitted.out,
                          stream);
  }

  void scatter(const detail::in_array &values, const detail::out_array &out,
               stream_t stream = nullptr) const {
    scatter(values, out, COLORSCHED_ADD, stream);
  }

  // Calls `code(int element, adder<T, Arity, Width> &add)` once per element, and combines what it
  // adds into `out`, which it must not touch by itself.
  template <class Code, int Reach = detail::reach_of<Code>>
  void accumulate(const detail::out_array &out, const Code &code, stream_t stream = nullptr) const {
    run_accumulate<Reach>(false, out, code, stream);
  }

  // The same in two halves, which is faster for narrow rows: `load(int row)` returns a row's data,
  // and `code(int element, const Node *nodes, adder<...> &add)` gets that of each corner.
  template <class Load, class Code, int Reach = detail::reach_of<Load, Code>>
  void apply(const detail::out_array &out, const Load &load, const Code &code,
             stream_t stream = nullptr) const {
    run_apply<Reach>(false, out, load, code, stream);
  }

  // Calls `code(int element, rows<T, Arity, Width> &mine)`, which may read and rewrite its rows of
  // `x`, but only through `mine`.
  template <class Code, int Reach = detail::reach_of<Code>>
  void update(const detail::out_array &x, const Code &code, stream_t stream = nullptr) const {
    run_update<Reach>(false, x, code, stream);
  }

  // Calls `code(int element, Team team)`, which may read and rewrite all that hangs on its rows.
  // `x` is one of those arrays, of any type, and only tells the device.
  template <class Team = thread_team, class Code, int Reach = detail::reach_of<Code>>
  void for_each(const detail::out_array &x, const Code &code, stream_t stream = nullptr) const {
    if (x.mode != detail::out_array::by_default || x.engine)
      detail::throw_invalid("%s writes in place, so its array is passed as it is", "for_each");
    run_for_each<Team, Reach>(x.first.place, {}, code, stream);
  }

  // These check the element code of accumulate, or of the call that they name, as
  // colorsched_verify_code does. They wait, leave all arrays as they were, and throw on a fault.
  template <class Code, int Reach = detail::reach_of<Code>>
  void verify(const detail::out_array &out, const Code &code, stream_t stream = nullptr) const {
    run_accumulate<Reach>(true, out, code, stream);
  }

  template <class Load, class Code, int Reach = detail::reach_of<Load, Code>>
  void verify_apply(const detail::out_array &out, const Load &load, const Code &code,
                    stream_t stream = nullptr) const {
    run_apply<Reach>(true, out, load, code, stream);
  }

  template <class Code, int Reach = detail::reach_of<Code>>
  void verify_update(const detail::out_array &x, const Code &code,
                     stream_t stream = nullptr) const {
    run_update<Reach>(true, x, code, stream);
  }

  // `arrays` are all that the code writes.
  template <class Team = thread_team, class Code, int Reach = detail::reach_of<Code>>
  void verify_for_each(std::initializer_list<colorsched_written> arrays, const Code &code,
                       stream_t stream = nullptr) const {
    if (!arrays.size())
      detail::throw_invalid("%s needs the arrays that the code writes", "verify_for_each");
    run_for_each<Team, Reach>(colorsched_array_strided(arrays.begin()->data, 0, 0), arrays, code,
                              stream);
  }

#ifdef __CUDACC__
  // For sets of boxes, on a GPU: adds `code(const Item &item, box_cell cell)` to each cell of each
  // box. `items` has one Item per box.
  template <class Out, class Item, class Code>
  void accumulate_boxes(Out &&out, const Item *items, const Code &code,
                        stream_t stream = nullptr) const {
    using T = typename detail::described<Out>::scalar;
    detail::out_array rows(out);
    colorsched_detail_request request = request_for(COLORSCHED_USE_SCATTER, false, stream);
    request.device = detail::device_of<COLORSCHED_DETAIL_ON_GPU>(rows.first.place, stream);
    request.out = detail::fit_output(rows, shape_.n_rows,
                                     std::max(detail::width_of(rows.first, shape_.n_rows), 1LL),
                                     COLORSCHED_ADD);
    serve(request, [&](colorsched_error *cause) {
      return colorsched::accumulate_boxes<T>(request.runner, request.out.rows, items, code, stream,
                                             cause);
    });
  }
#endif

private:
  struct destroy {
    void operator()(colorsched_plan *made) const { colorsched_plan_destroy(made); }
  };

  template <class Function, class... Arguments>
  void make(const Function &function, Arguments... arguments) {
    colorsched_plan *made = nullptr;
    detail::call_or_throw(function, arguments..., &made);
    *this = plan(made);
  }

  static colorsched_detail_request request_for(uint32_t uses, bool verifies, stream_t stream) {
    colorsched_detail_request request{};
    request.out.width = 1;
    request.uses = uses;
    request.stream = stream;
    request.verifies = verifies;
    return request;
  }

  template <class Call> void serve(colorsched_detail_request &request, const Call &call) const {
    detail::call_or_throw([&](colorsched_error *cause) {
      return detail::call_guarded(call, [&](colorsched_call_fn *run, void *context) {
        return colorsched_detail_serve(COLORSCHED_DETAIL_VERSION, get(), &request, run, context,
                                       cause);
      });
    });
  }

  // For the calls whose code has a view of `out`. `call(on, cause, runner, rows)` makes one.
  template <int Reach, class Code, class Call>
  void run_on_rows(colorsched_detail_request request, const detail::out_array &out,
                   const Call &call) const {
    request.device =
        detail::device_of<Reach>(out.first.place, static_cast<stream_t>(request.stream));
    request.out = detail::fit_output(out, shape_.n_rows, detail::facts_of<Reach, Code>());
    serve(request, [&](colorsched_error *cause) {
      return detail::on_device<Reach>(request.device, [&](auto on) {
        return call(on, cause, request.runner, request.out.rows);
      });
    });
  }

  template <int Reach, class Code>
  void run_accumulate(bool verifies, const detail::out_array &out, const Code &code,
                      stream_t stream) const {
    using Own = detail::own_of<Code>;
    constexpr bool well_formed =
        detail::is_placeholder<Own> || detail::takes<Own, detail::view_kind::adder>;
    COLORSCHED_DETAIL_ASSERT_ACCUMULATE(well_formed);
    if constexpr (well_formed)
      run_on_rows<Reach, Code>(request_for(COLORSCHED_USE_ACCUMULATE, verifies, stream), out,
                               [&](auto on, colorsched_error *cause, const auto &...to) {
                                 return on.accumulate(stream, cause, to..., code);
                               });
  }

  template <int Reach, class Load, class Code>
  void run_apply(bool verifies, const detail::out_array &out, const Load &load, const Code &code,
                 stream_t stream) const {
    using Own = detail::own_of<Code>;
    constexpr bool well_formed = detail::is_placeholder<Load> || detail::is_placeholder<Own> ||
                                 detail::takes_nodes<Load, Own>;
    COLORSCHED_DETAIL_ASSERT_APPLY(well_formed);
    if constexpr (well_formed)
      run_on_rows<Reach, Code>(request_for(COLORSCHED_USE_APPLY, verifies, stream), out,
                               [&](auto on, colorsched_error *cause, const auto &...to) {
                                 return on.apply(stream, cause, to..., load, code);
                               });
  }

  template <int Reach, class Code>
  void run_update(bool verifies, const detail::out_array &x, const Code &code,
                  stream_t stream) const {
    using Own = detail::own_of<Code>;
    constexpr bool well_formed =
        detail::is_placeholder<Own> || detail::takes<Own, detail::view_kind::rows>;
    COLORSCHED_DETAIL_ASSERT_UPDATE(well_formed);
    if constexpr (well_formed)
      run_on_rows<Reach, Code>(request_for(COLORSCHED_USE_EXCLUSIVE, verifies, stream), x,
                               [&](auto on, colorsched_error *cause, const auto &...to) {
                                 return on.update(stream, cause, to..., code);
                               });
  }

  template <class Team, int Reach, class Code>
  void run_for_each(const colorsched_array &x, std::initializer_list<colorsched_written> verified,
                    const Code &code, stream_t stream) const {
    colorsched_detail_request request =
        request_for(COLORSCHED_USE_EXCLUSIVE, verified.size() > 0, stream);
    request.device = detail::device_of<Reach>(x, stream);
    request.arrays = verified.begin();
    request.n_arrays = static_cast<int64_t>(verified.size());
    serve(request, [&](colorsched_error *cause) {
      return detail::on_device<Reach>(request.device, [&](auto on) {
        return decltype(on)::template for_each<Team>(stream, cause, request.runner, code);
      });
    });
  }

  std::unique_ptr<colorsched_plan, destroy> own_;
  colorsched_shape shape_{};
};

// A scatter with no plan, for indices that change on every call: its bits depend on the values
// alone. `sets` come from fixed_sets or mixed_sets, and lie with the arrays.
inline void scatter(const colorsched_sets &sets, const detail::in_array &values,
                    const detail::out_array &out, colorsched_op op, stream_t stream = nullptr) {
  colorsched_shape counts{sets.n_elements, sets.arity, 0, sets.n_rows};
  if (sets.offsets) {
    counts.arity = -1;
    counts.n_entries =
        detail::count_listed(sets.offsets, sets.offset_type, sets.n_elements, stream);
  } else if (__builtin_mul_overflow(sets.n_elements, sets.arity, &counts.n_entries)) {
    detail::throw_invalid("the sets list more than %d entries", COLORSCHED_MAX_COUNT);
  }
  detail::fitted_scatter fitted(counts, values, out, op);
  detail::call_or_throw(colorsched_sets_scatter_strided, &sets, &fitted.values, &fitted.out,
                        stream);
}

inline void scatter(const colorsched_sets &sets, const detail::in_array &values,
                    const detail::out_array &out, stream_t stream = nullptr) {
  scatter(sets, values, out, COLORSCHED_ADD, stream);
}

} // namespace colorsched

#endif
