! The order-free scatter: by address as in C, or on the CPU with a workspace of its own.
module colorsched_order_free
  use colorsched_runners
  implicit none

  interface colorsched_order_free_scatter
    module procedure order_free_scatter_at
  end interface

contains

  integer function narrow_options(options, how, error) result(status)
    type(colorsched_runner_options), intent(in), optional :: options
    type(colorsched_order_free_options), intent(out) :: how
    type(colorsched_error), intent(inout), optional :: error
    status = COLORSCHED_OK
    if (.not. present(options)) return
    how = colorsched_order_free_options(options%device, options%type, options%op, &
      options%replace, options%width, options%threads)
    if (options%engine /= 0 .or. options%bounded /= 0 .or. options%max_elements /= 0) &
      status = refuse('`engine`, `bounded` and `max_elements` are for runners', error)
  end function

  integer function colorsched_order_free_workspace(sets, bytes, options, error) result(status)
    type(colorsched_sets), intent(in) :: sets
    integer(c_int64_t), intent(out) :: bytes
    type(colorsched_runner_options), intent(in), optional :: options
    type(colorsched_error), intent(inout), optional :: error
    integer(c_size_t) :: needed
    type(colorsched_order_free_options) :: how
    status = check_made(sets, error)
    if (status == COLORSCHED_OK) status = narrow_options(options, how, error)
    if (status == COLORSCHED_OK) status = c_order_free_workspace(sets, how, needed, error)
    bytes = 0
    if (status == COLORSCHED_OK) bytes = needed
  end function

  integer function order_free_scatter_at(sets, values, out, workspace, bytes, options, error, &
      stream) result(status)
    type(colorsched_sets), intent(in) :: sets
    type(c_ptr), intent(in) :: values, out, workspace
    integer(c_int64_t), intent(in) :: bytes
    type(colorsched_runner_options), intent(in), optional :: options
    type(colorsched_error), intent(inout), optional :: error
    type(c_ptr), intent(in), optional :: stream
    type(colorsched_order_free_options) :: how
    status = check_made(sets, error)
    if (status == COLORSCHED_OK) status = narrow_options(options, how, error)
    if (status == COLORSCHED_OK) status = c_order_free_scatter(sets, how, values, out, &
      workspace, int(max(bytes, 0_c_int64_t), c_size_t), or_default(stream), error)
  end function

  integer function colorsched_order_free_status(sets, workspace, error, stream) result(status)
    type(colorsched_sets), intent(in) :: sets
    type(c_ptr), intent(in) :: workspace
    type(colorsched_error), intent(inout), optional :: error
    type(c_ptr), intent(in), optional :: stream
    status = c_order_free_status(sets, workspace, or_default(stream), error)
  end function

  integer function scatter_on_cpu(sets, how, values, out, value_extents, out_extents, contiguous, &
      error) result(status)
    type(colorsched_sets), intent(in) :: sets
    type(colorsched_runner_options), intent(in) :: how
    type(c_ptr), intent(in) :: values, out
    integer(c_int64_t), intent(in) :: value_extents(:), out_extents(:)
    logical, intent(in) :: contiguous(2)
    type(colorsched_error), intent(inout), optional :: error
    integer(c_int8_t), allocatable, target :: workspace(:)
    integer(c_int64_t) :: bytes, skipped
    type(colorsched_sets) :: at_once
    if (how%device /= COLORSCHED_CPU) then
      status = refuse('on a GPU, give the arrays and a workspace by their addresses', error)
      return
    end if
    status = colorsched_order_free_workspace(sets, bytes, how, error)
    if (status == COLORSCHED_OK) status = check_packed('values', value_extents, contiguous(1), &
      how%width, count_listed(sets), sets%n_elements, error)
    if (status == COLORSCHED_OK) status = check_packed('out', out_extents, contiguous(2), &
      how%width, sets%n_rows, sets%n_rows, error)
    if (status /= COLORSCHED_OK) return
    allocate (workspace(bytes + COLORSCHED_ALIGNMENT), stat=status)
    if (status /= 0) then
      status = refuse('out of memory for the workspace', error, COLORSCHED_ERROR_MEMORY)
      return
    end if
    ! Fortran promises no alignment.
    skipped = modulo(-transfer(c_loc(workspace), 0_c_intptr_t), &
      int(COLORSCHED_ALIGNMENT, c_intptr_t))
    ! A report that was held back would go with the workspace.
    at_once = sets
    if (sets%on_bad_index == COLORSCHED_ON_BAD_DEFER) at_once%on_bad_index = COLORSCHED_ON_BAD_FAIL
    status = order_free_scatter_at(at_once, values, out, c_loc(workspace(1 + skipped)), bytes, &
      how, error)
  end function
end module
