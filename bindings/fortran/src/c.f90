! The C functions as they are.
module colorsched_c
  use colorsched_types
  implicit none

  ! Users have one type of options, of which the calls with no plan pass on this part.
  type, bind(c) :: colorsched_order_free_options
    integer(c_int) :: device = COLORSCHED_CPU, type = COLORSCHED_F64, op = COLORSCHED_ADD
    integer(c_int32_t) :: replace = 0
    integer(c_int64_t) :: width = 1
    integer(c_int32_t) :: threads = 0
    type(c_ptr) :: kept_sort = c_null_ptr
    integer(c_size_t) :: kept_sort_bytes = 0
  end type

  ! Users give views in place of these two.
  type, bind(c) :: colorsched_output
    type(colorsched_array) :: rows = colorsched_array()
    integer(c_int) :: type = COLORSCHED_F64
    integer(c_int64_t) :: width = 1
    integer(c_int) :: op = COLORSCHED_ADD
    integer(c_int32_t) :: replace = 0
    integer(c_int) :: engine = COLORSCHED_ENGINE_AUTO
    integer(c_int32_t) :: threads = 0, on_cpu = 0
  end type

  type, bind(c) :: colorsched_written
    type(c_ptr) :: data = c_null_ptr
    integer(c_int) :: type = COLORSCHED_F64, owner = COLORSCHED_OWNER_ROW
    integer(c_int64_t) :: n_items = 0, width = 1, stride = 0, component_stride = 0
    type(colorsched_csr) :: pattern = colorsched_csr()
    integer(c_int64_t) :: row_block = 1
    real(c_double) :: tolerance = 0
  end type

  interface
    integer(c_int) function c_sets_describe(sets, info, error) &
        bind(c, name='colorsched_sets_describe')
      import
      type(colorsched_sets), intent(in) :: sets
      type(colorsched_sets_info), intent(inout) :: info
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_matrix_create(rows, columns, options, matrix, error) &
        bind(c, name='colorsched_matrix_create')
      import
      type(colorsched_sets), intent(in) :: rows
      type(colorsched_sets), intent(in), optional :: columns
      type(colorsched_matrix_options), intent(in) :: options
      type(c_ptr), intent(out) :: matrix
      type(colorsched_error), intent(inout), optional :: error
    end function

    subroutine c_matrix_destroy(matrix) bind(c, name='colorsched_matrix_destroy')
      import
      type(c_ptr), value :: matrix
    end subroutine

    integer(c_int) function c_matrix_describe(matrix, info, error) &
        bind(c, name='colorsched_matrix_describe')
      import
      type(c_ptr), value :: matrix
      type(colorsched_matrix_info), intent(inout) :: info
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_matrix_pattern(matrix, pattern, error) &
        bind(c, name='colorsched_matrix_pattern')
      import
      type(c_ptr), value :: matrix
      type(colorsched_csr), intent(inout) :: pattern
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_matrix_assemble(matrix, into, matrices, vectors, stream, error) &
        bind(c, name='colorsched_matrix_assemble')
      import
      type(c_ptr), value :: matrix, matrices, vectors, stream
      type(colorsched_assembly), intent(in) :: into
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_copy_indices(device, to, from, bytes, stream, error) &
        bind(c, name='colorsched_device_copy')
      import
      integer(c_int), value :: device
      integer(c_int32_t), intent(out) :: to(*)
      type(c_ptr), value :: from, stream
      integer(c_size_t), value :: bytes
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_create(sets, options, plan, error) &
        bind(c, name='colorsched_plan_create')
      import
      type(colorsched_sets), intent(in) :: sets
      type(colorsched_plan_options), intent(in), optional :: options
      type(c_ptr), intent(out) :: plan
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_import(sets, coloring, plan, error) &
        bind(c, name='colorsched_plan_import')
      import
      type(colorsched_sets), intent(in) :: sets
      type(colorsched_coloring), intent(in) :: coloring
      type(c_ptr), intent(out) :: plan
      type(colorsched_error), intent(inout), optional :: error
    end function

    subroutine c_plan_destroy(plan) bind(c, name='colorsched_plan_destroy')
      import
      type(c_ptr), value :: plan
    end subroutine

    integer(c_int) function c_plan_check(plan, sets, error) &
        bind(c, name='colorsched_plan_check')
      import
      type(c_ptr), value :: plan
      type(colorsched_sets), intent(in) :: sets
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_describe(plan, info, error) &
        bind(c, name='colorsched_plan_describe')
      import
      type(c_ptr), value :: plan
      type(colorsched_plan_info), intent(inout) :: info
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_shape(plan, shape, error) &
        bind(c, name='colorsched_plan_shape')
      import
      type(c_ptr), value :: plan
      type(colorsched_shape), intent(inout) :: shape
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_scatter(plan, values, out, stream, error) &
        bind(c, name='colorsched_plan_scatter_strided')
      import
      type(c_ptr), value :: plan, stream
      type(colorsched_array), intent(in) :: values
      type(colorsched_output), intent(in) :: out
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_sets_scatter(sets, values, out, stream, error) &
        bind(c, name='colorsched_sets_scatter_strided')
      import
      type(colorsched_sets), intent(in) :: sets
      type(colorsched_array), intent(in) :: values
      type(colorsched_output), intent(in) :: out
      type(c_ptr), value :: stream
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_accumulate(plan, out, fill, context, error) &
        bind(c, name='colorsched_plan_accumulate')
      import
      type(c_ptr), value :: plan, context
      type(colorsched_output), intent(in) :: out
      type(c_funptr), value :: fill
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_verify_accumulate(plan, out, fill, context, error) &
        bind(c, name='colorsched_plan_verify_accumulate')
      import
      type(c_ptr), value :: plan, context
      type(colorsched_output), intent(in) :: out
      type(c_funptr), value :: fill
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_update(plan, update, context, error) &
        bind(c, name='colorsched_plan_update')
      import
      type(c_ptr), value :: plan, context
      type(c_funptr), value :: update
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_verify_update(plan, arrays, n_arrays, update, context, error) &
        bind(c, name='colorsched_plan_verify_update')
      import
      type(c_ptr), value :: plan, context
      type(c_funptr), value :: update
      type(colorsched_written), intent(in) :: arrays(*)
      integer(c_int64_t), value :: n_arrays
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_schedule(plan, schedule, error) &
        bind(c, name='colorsched_plan_schedule')
      import
      type(c_ptr), value :: plan
      type(colorsched_schedule), intent(inout) :: schedule
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_tile_schedule(plan, schedule, error) &
        bind(c, name='colorsched_plan_tile_schedule')
      import
      type(c_ptr), value :: plan
      type(colorsched_schedule), intent(inout) :: schedule
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_reorder(plan, old_element, new_row, reordered, error) &
        bind(c, name='colorsched_plan_reorder')
      import
      type(c_ptr), value :: plan
      integer(c_int32_t), intent(inout) :: old_element(*)
      integer(c_int32_t), intent(inout), optional :: new_row(*)
      type(c_ptr), intent(out) :: reordered
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_save(plan, path, error) &
        bind(c, name='colorsched_plan_save')
      import
      type(c_ptr), value :: plan
      character(kind=c_char), intent(in) :: path(*)
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_plan_load(path, sets, plan, error) &
        bind(c, name='colorsched_plan_load')
      import
      character(kind=c_char), intent(in) :: path(*)
      type(colorsched_sets), intent(in) :: sets
      type(c_ptr), intent(out) :: plan
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_runner_create(plan, options, runner, error) &
        bind(c, name='colorsched_runner_create')
      import
      type(c_ptr), value :: plan
      type(colorsched_runner_options), intent(in) :: options
      type(c_ptr), intent(out) :: runner
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_runner_create_from_sets(sets, planning, options, runner, error) &
        bind(c, name='colorsched_runner_create_from_sets')
      import
      type(colorsched_sets), intent(in) :: sets
      type(colorsched_plan_options), intent(in), optional :: planning
      type(colorsched_runner_options), intent(in) :: options
      type(c_ptr), intent(out) :: runner
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_runner_replan(runner, sets, stream, error) &
        bind(c, name='colorsched_runner_replan')
      import
      type(c_ptr), value :: runner, stream
      type(colorsched_sets), intent(in) :: sets
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_runner_replan_status(runner, stream, error) &
        bind(c, name='colorsched_runner_replan_status')
      import
      type(c_ptr), value :: runner, stream
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_runner_create_sharing(other, plan, options, runner, error) &
        bind(c, name='colorsched_runner_create_sharing')
      import
      type(c_ptr), value :: other, plan
      type(colorsched_runner_options), intent(in) :: options
      type(c_ptr), intent(out) :: runner
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_runner_set_scratch(runner, scratch, bytes, error) &
        bind(c, name='colorsched_runner_set_scratch')
      import
      type(c_ptr), value :: runner, scratch
      integer(c_size_t), value :: bytes
      type(colorsched_error), intent(inout), optional :: error
    end function

    subroutine c_runner_destroy(runner) bind(c, name='colorsched_runner_destroy')
      import
      type(c_ptr), value :: runner
    end subroutine

    integer(c_int) function c_runner_describe(runner, info, error) &
        bind(c, name='colorsched_runner_describe')
      import
      type(c_ptr), value :: runner
      type(colorsched_runner_info), intent(inout) :: info
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_runner_live_schedules(runner, schedule, tile_schedule, error) &
        bind(c, name='colorsched_runner_live_schedules')
      import
      type(c_ptr), value :: runner
      type(c_ptr), intent(out) :: schedule, tile_schedule
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_scatter_strided(runner, values, out, stream, error) &
        bind(c, name='colorsched_scatter_strided')
      import
      type(c_ptr), value :: runner, stream
      type(colorsched_array), intent(in) :: values, out
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_accumulate(runner, fill, context, out, error) &
        bind(c, name='colorsched_accumulate')
      import
      type(c_ptr), value :: runner, context
      type(c_funptr), value :: fill
      type(colorsched_array), intent(in) :: out
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_for_each(runner, update, context, error) &
        bind(c, name='colorsched_for_each')
      import
      type(c_ptr), value :: runner, context
      type(c_funptr), value :: update
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_assemble(runner, add, context, error) &
        bind(c, name='colorsched_assemble')
      import
      type(c_ptr), value :: runner, context
      type(c_funptr), value :: add
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_order_free_workspace(sets, how, bytes, error) &
        bind(c, name='colorsched_order_free_workspace')
      import
      type(colorsched_sets), intent(in) :: sets
      type(colorsched_order_free_options), intent(in) :: how
      integer(c_size_t), intent(out) :: bytes
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_order_free_scatter(sets, how, values, out, workspace, bytes, &
        stream, error) bind(c, name='colorsched_order_free_scatter')
      import
      type(colorsched_sets), intent(in) :: sets
      type(colorsched_order_free_options), intent(in) :: how
      type(c_ptr), value :: values, out, workspace, stream
      integer(c_size_t), value :: bytes
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_order_free_status(sets, workspace, stream, error) &
        bind(c, name='colorsched_order_free_status')
      import
      type(colorsched_sets), intent(in) :: sets
      type(c_ptr), value :: workspace, stream
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_reduce(how, n, values, result, position, workspace, stream, error) &
        bind(c, name='colorsched_reduce')
      import
      type(colorsched_order_free_options), intent(in) :: how
      integer(c_int64_t), value :: n
      type(c_ptr), value :: values, result, position, workspace, stream
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_dot(how, n, x, y, result, workspace, stream, error) &
        bind(c, name='colorsched_dot')
      import
      type(colorsched_order_free_options), intent(in) :: how
      integer(c_int64_t), value :: n
      type(c_ptr), value :: x, y, result, workspace, stream
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_bound_create(device, largest, count, bound, error) &
        bind(c, name='colorsched_bound_create')
      import
      integer(c_int), value :: device
      real(c_double), value :: largest
      integer(c_int64_t), value :: count
      type(colorsched_bound), intent(out) :: bound
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_bound_change(bound, largest, count, error) &
        bind(c, name='colorsched_bound_change')
      import
      type(colorsched_bound), intent(inout) :: bound
      real(c_double), value :: largest
      integer(c_int64_t), value :: count
      type(colorsched_error), intent(inout), optional :: error
    end function

    subroutine c_bound_destroy(bound) bind(c, name='colorsched_bound_destroy')
      import
      type(colorsched_bound), intent(inout) :: bound
    end subroutine

    integer(c_int) function c_bound_status(bound, seen, stream, error) &
        bind(c, name='colorsched_bound_status')
      import
      type(colorsched_bound), intent(in) :: bound
      real(c_double), intent(out), optional :: seen
      type(c_ptr), value :: stream
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_bound_used(bound, usage, stream, error) &
        bind(c, name='colorsched_bound_used')
      import
      type(colorsched_bound), intent(in) :: bound
      type(colorsched_bound_usage), intent(inout) :: usage
      type(c_ptr), value :: stream
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_bound_round_values(bound, n, values, stream, error) &
        bind(c, name='colorsched_bound_round_values')
      import
      type(colorsched_bound), intent(in) :: bound
      integer(c_int64_t), value :: n
      type(c_ptr), value :: values, stream
      type(colorsched_error), intent(inout), optional :: error
    end function

    integer(c_int) function c_bound_round_sums(bound, n, sums, stream, error) &
        bind(c, name='colorsched_bound_round_sums')
      import
      type(colorsched_bound), intent(in) :: bound
      integer(c_int64_t), value :: n
      type(c_ptr), value :: sums, stream
      type(colorsched_error), intent(inout), optional :: error
    end function

    real(c_double) function c_bounded_value(bound, value) &
        bind(c, name='colorsched_fortran_bounded_value')
      import
      type(colorsched_bound), intent(in) :: bound
      real(c_double), value :: value
    end function

    subroutine c_bounded_add(bound, sum, value) bind(c, name='colorsched_fortran_bounded_add')
      import
      type(colorsched_bound), intent(in) :: bound
      real(c_double), intent(inout) :: sum
      real(c_double), value :: value
    end subroutine
  end interface
end module
