! The calls that take arrays of SCALAR. A pointer dummy makes the compiler refuse an argument that
! is no target, or that it would have to copy.
use colorsched_runners
use colorsched_order_free, only: scatter_on_cpu
use colorsched_reductions, only: reduce_on_cpu, dot_on_cpu
implicit none
private
public :: colorsched_scatter, colorsched_array_strided, colorsched_array_separate, &
  colorsched_order_free_scatter

interface colorsched_scatter
  module procedure scatter
end interface
interface colorsched_array_strided
  module procedure strided
end interface
interface colorsched_array_separate
  module procedure separate
end interface
interface colorsched_order_free_scatter
  module procedure order_free_scatter
end interface

#ifdef IS_REAL
public :: colorsched_reduce, colorsched_dot
interface colorsched_reduce
  module procedure reduce
end interface
interface colorsched_dot
  module procedure dot
end interface
#endif

contains

! For a CPU runner: contiguous values(width, arity, n) and out(width, n_rows), of any rank. The last
! extent may be longer than needed.
integer function scatter(runner, values, out, error) result(status)
  type(colorsched_runner), intent(in) :: runner
  SCALAR, intent(in), target :: values(..)
  SCALAR, intent(inout), target :: out(..)
  type(colorsched_error), intent(inout), optional :: error
  status = check_scatter(runner, SCALAR_TYPE, shape(values, c_int64_t), shape(out, c_int64_t), &
    [is_contiguous(values), is_contiguous(out)], error)
  if (status == COLORSCHED_OK) &
    status = scatter_arrays(runner, strided_at(c_loc(values)), strided_at(c_loc(out)), error)
end function

! f(n_rows, 3) has a `stride` of 1 and a `component_stride` of n_rows.
type(colorsched_array) function strided(data, stride, component_stride) result(array)
  SCALAR, intent(in), pointer, contiguous :: data(..)
  integer, intent(in), optional :: stride, component_stride
  array = strided_at(c_loc(data), stride, component_stride)
end function

type(colorsched_array) function separate(x, y, z) result(array)
  SCALAR, intent(in), pointer, contiguous :: x(..), y(..)
  SCALAR, intent(in), pointer, contiguous, optional :: z(..)
  array = strided_at(c_null_ptr)
  array%separate(1) = c_loc(x)
  array%separate(2) = c_loc(y)
  if (present(z)) array%separate(3) = c_loc(z)
end function

! It allocates a workspace, and so reports a bad index at once, also under COLORSCHED_ON_BAD_DEFER.
integer function order_free_scatter(sets, values, out, options, error) result(status)
  type(colorsched_sets), intent(in) :: sets
  SCALAR, intent(in), target :: values(..)
  SCALAR, intent(inout), target :: out(..)
  type(colorsched_runner_options), intent(in), optional :: options
  type(colorsched_error), intent(inout), optional :: error
  type(colorsched_runner_options) :: how
  status = take_type(options, how, error)
  if (status == COLORSCHED_OK) status = scatter_on_cpu(sets, how, c_loc(values), c_loc(out), &
    shape(values, c_int64_t), shape(out, c_int64_t), [is_contiguous(values), is_contiguous(out)], &
    error)
end function

! With no runner, the arrays say what the type is, unless the options name another than the default.
integer function take_type(options, how, error) result(status)
  type(colorsched_runner_options), intent(in), optional :: options
  type(colorsched_runner_options), intent(out) :: how
  type(colorsched_error), intent(inout), optional :: error
  if (present(options)) how = options
  status = COLORSCHED_OK
  if (all(how%type /= [COLORSCHED_F64, SCALAR_TYPE])) &
    status = refuse('the arrays are not of the `type` of `options`', error)
  how%type = SCALAR_TYPE
end function

#ifdef IS_REAL
! Of a whole contiguous array, by `options%op`. `position` counts from 1 in storage order, and is 0
! for an empty array.
integer function reduce(values, result, position, options, error) result(status)
  SCALAR, intent(in), target :: values(..)
  SCALAR, intent(out), target :: result
  integer, intent(out), optional :: position
  type(colorsched_runner_options), intent(in), optional :: options
  type(colorsched_error), intent(inout), optional :: error
  type(colorsched_runner_options) :: how
  status = take_type(options, how, error)
  if (status == COLORSCHED_OK) status = reduce_on_cpu(how, c_loc(values), &
    shape(values, c_int64_t), is_contiguous(values), c_loc(result), position, error)
end function

integer function dot(x, y, result, options, error) result(status)
  SCALAR, intent(in), target :: x(..), y(..)
  SCALAR, intent(out), target :: result
  type(colorsched_runner_options), intent(in), optional :: options
  type(colorsched_error), intent(inout), optional :: error
  type(colorsched_runner_options) :: how
  status = take_type(options, how, error)
  if (status == COLORSCHED_OK) status = dot_on_cpu(how, c_loc(x), c_loc(y), shape(x, c_int64_t), &
    shape(y, c_int64_t), [is_contiguous(x), is_contiguous(y)], c_loc(result), error)
end function
#endif

#undef IS_REAL
#undef SCALAR
#undef SCALAR_TYPE
