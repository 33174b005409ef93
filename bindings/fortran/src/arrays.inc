! The calls that take arrays of SCALAR. A pointer dummy makes the compiler refuse an argument that
! is no target, or that it would have to copy.
use colorsched_runners
implicit none
private
public :: colorsched_scatter, colorsched_array_strided, colorsched_array_separate

interface colorsched_scatter
  module procedure scatter
end interface
interface colorsched_array_strided
  module procedure strided
end interface
interface colorsched_array_separate
  module procedure separate
end interface

contains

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

#undef SCALAR
#undef SCALAR_TYPE
