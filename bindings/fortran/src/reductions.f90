! Reductions: by address as in C, or of whole arrays on the CPU. The forms by address read
! `options%type`, and their `position` counts from 0.
module colorsched_reductions
  use colorsched_runners
  use colorsched_order_free, only: narrow_options
  implicit none

  interface colorsched_reduce
    module procedure reduce_at
  end interface
  interface colorsched_dot
    module procedure dot_at
  end interface

contains

  integer function reduce_at(n, values, result, workspace, position, options, error, stream) &
      result(status)
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: values, result, workspace
    type(c_ptr), intent(in), optional :: position, stream
    type(colorsched_runner_options), intent(in), optional :: options
    type(colorsched_error), intent(inout), optional :: error
    type(colorsched_order_free_options) :: how
    status = narrow_options(options, how, error)
    if (status == COLORSCHED_OK) status = c_reduce(how, int(n, c_int64_t), values, result, &
      or_default(position), workspace, or_default(stream), error)
  end function

  integer function dot_at(n, x, y, result, workspace, options, error, stream) result(status)
    integer, intent(in) :: n
    type(c_ptr), intent(in) :: x, y, result, workspace
    type(colorsched_runner_options), intent(in), optional :: options
    type(colorsched_error), intent(inout), optional :: error
    type(c_ptr), intent(in), optional :: stream
    type(colorsched_order_free_options) :: how
    status = narrow_options(options, how, error)
    if (status == COLORSCHED_OK) &
      status = c_dot(how, int(n, c_int64_t), x, y, result, workspace, or_default(stream), error)
  end function

  integer function reduce_on_cpu(options, values, extents, contiguous, result, position, error) &
      result(status)
    type(colorsched_runner_options), intent(in) :: options
    type(c_ptr), intent(in) :: values, result
    integer(c_int64_t), intent(in) :: extents(:)
    logical, intent(in) :: contiguous
    integer, intent(out), optional :: position
    type(colorsched_error), intent(inout), optional :: error
    integer(c_int64_t), target :: from_0
    type(colorsched_order_free_options) :: how
    from_0 = -1
    status = narrow_options(options, how, error)
    if (status == COLORSCHED_OK) &
      status = check_whole('values', extents, contiguous, how%device, error)
    if (status == COLORSCHED_OK) status = c_reduce(how, product(extents), values, result, &
      merge(c_loc(from_0), c_null_ptr, present(position)), c_null_ptr, c_null_ptr, error)
    if (present(position)) position = int(from_0 + 1)
  end function

  integer function dot_on_cpu(options, x, y, x_extents, y_extents, contiguous, result, error) &
      result(status)
    type(colorsched_runner_options), intent(in) :: options
    type(c_ptr), intent(in) :: x, y, result
    integer(c_int64_t), intent(in) :: x_extents(:), y_extents(:)
    logical, intent(in) :: contiguous(2)
    type(colorsched_error), intent(inout), optional :: error
    type(colorsched_order_free_options) :: how
    status = narrow_options(options, how, error)
    if (status == COLORSCHED_OK) &
      status = check_whole('x', x_extents, contiguous(1), how%device, error)
    if (status == COLORSCHED_OK) &
      status = check_whole('y', y_extents, contiguous(2), how%device, error)
    if (status == COLORSCHED_OK .and. product(x_extents) /= product(y_extents)) &
      status = refuse('`x` and `y` differ in size', error)
    if (status == COLORSCHED_OK) &
      status = c_dot(how, product(x_extents), x, y, result, c_null_ptr, c_null_ptr, error)
  end function
end module
