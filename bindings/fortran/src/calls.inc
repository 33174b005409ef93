! Views of arrays of SCALAR, and the calls of calls.f90 on such arrays as they are. Only addresses
! are taken, so the arrays may lie on a GPU.
use colorsched_calls
implicit none
private
public :: colorsched_view_of, colorsched_plan_scatter, colorsched_sets_scatter, &
  colorsched_plan_accumulate, colorsched_plan_verify_accumulate

interface colorsched_view_of
  module procedure view_of_target, view_of_components
end interface
interface colorsched_plan_scatter
  module procedure plan_scatter
end interface
interface colorsched_sets_scatter
  module procedure sets_scatter
end interface
interface colorsched_plan_accumulate
  module procedure accumulate_batches, accumulate_elements
end interface
interface colorsched_plan_verify_accumulate
  module procedure verify_filler, verify_code
end interface

abstract interface
  ! `values` is (width, arity), and arrives filled with the operation's identity.
  subroutine fill_element(element, values)
    import
    integer, intent(in) :: element
    SCALAR, intent(inout) :: values(:, :)
  end subroutine
end interface

type, extends(colorsched_filler) :: element_filler
  procedure(fill_element), pointer, nopass :: code
  integer(c_int64_t) :: width, arity
contains
  procedure :: fill => fill_each
end type

contains

type(colorsched_view) function view_of(array, transposed) result(view)
  SCALAR, intent(in), target :: array(..)
  logical, intent(in), optional :: transposed
  integer(c_int64_t) :: extents(rank(array)), strides(rank(array))
  integer :: second(3), k
  type(c_ptr) :: next(3)
  extents = shape(array, c_int64_t)
  if (is_contiguous(array) .or. any(extents <= 0)) then
    view = make_view(strided_at(c_loc(array)), SCALAR_TYPE, extents, transposed=transposed)
    return
  end if
  second = 1
  second(:min(rank(array), 3)) = int(min(extents(:min(rank(array), 3)), 2_c_int64_t))
  select rank (array)
  rank (1)
    next(1) = c_loc(array(second(1)))
  rank (2)
    next(1) = c_loc(array(second(1), 1))
    next(2) = c_loc(array(1, second(2)))
  rank (3)
    next(1) = c_loc(array(second(1), 1, 1))
    next(2) = c_loc(array(1, second(2), 1))
    next(3) = c_loc(array(1, 1, second(3)))
  rank default
    view = faulty_view('has over three axes, and is not contiguous')
    return
  end select
  do k = 1, rank(array)
    strides(k) = transfer(next(k), 0_c_intptr_t) - transfer(c_loc(array), 0_c_intptr_t)
  end do
  view = make_view(strided_at(c_loc(array)), SCALAR_TYPE, extents, &
    strides / (storage_size(array) / 8), transposed)
  if (any(mod(8 * strides, int(storage_size(array), c_int64_t)) /= 0)) &
    view = faulty_view('has a stride that is no whole number of scalars')
end function

! A pointer dummy makes the compiler refuse an argument that is no target.
type(colorsched_view) function view_of_target(array, transposed) result(view)
  SCALAR, intent(in), pointer :: array(..)
  logical, intent(in), optional :: transposed
  view = view_of(array, transposed)
end function

! An array per component, such as fx, fy and fz.
type(colorsched_view) function view_of_components(x, y, z) result(view)
  SCALAR, intent(in), pointer, contiguous :: x(..), y(..)
  SCALAR, intent(in), pointer, contiguous, optional :: z(..)
  type(colorsched_array) :: place
  integer(c_int64_t) :: extents(rank(x))
  integer :: k
  extents = shape(x, c_int64_t)
  place%separate(:2) = [c_loc(x), c_loc(y)]
  if (present(z)) place%separate(3) = c_loc(z)
  view = make_view(place, SCALAR_TYPE, [merge(3_c_int64_t, 2_c_int64_t, present(z)), extents], &
    [0_c_int64_t, (product(extents(:k - 1)), k=1, rank(x))])
  call compare(shape(y, c_int64_t))
  if (present(z)) call compare(shape(z, c_int64_t))
contains
  subroutine compare(other)
    integer(c_int64_t), intent(in) :: other(:)
    if (size(other) == size(extents)) then
      if (all(other == extents)) return
    end if
    view = faulty_view('has components that differ in shape')
  end subroutine
end function

integer function plan_scatter(plan, values, out, error, op, replace, engine, threads, stream) &
    result(status)
  type(colorsched_plan), intent(in) :: plan
  SCALAR, intent(in), target :: values(..)
  SCALAR, intent(inout), target :: out(..)
  include 'how.inc'
  type(c_ptr), intent(in), optional :: stream
  status = scatter_views(plan, view_of(values), view_of(out), error, op, replace, engine, threads, &
    stream)
end function

integer function sets_scatter(sets, values, out, error, op, replace, engine, threads, stream) &
    result(status)
  type(colorsched_sets), intent(in) :: sets
  SCALAR, intent(in), target :: values(..)
  SCALAR, intent(inout), target :: out(..)
  include 'how.inc'
  type(c_ptr), intent(in), optional :: stream
  status = scatter_views_by_sets(sets, view_of(values), view_of(out), error, op, replace, engine, &
    threads, stream)
end function

integer function accumulate_batches(plan, out, code, error, op, replace, engine, threads) &
    result(status)
  type(colorsched_plan), intent(in) :: plan
  SCALAR, intent(inout), target :: out(..)
  class(colorsched_filler), intent(inout) :: code
  include 'how.inc'
  status = accumulate_view(plan, view_of(out), code, error, op, replace, engine, threads)
end function

integer function verify_filler(plan, out, code, error, op, replace, engine, threads) result(status)
  type(colorsched_plan), intent(in) :: plan
  SCALAR, intent(inout), target :: out(..)
  class(colorsched_filler), intent(inout) :: code
  include 'how.inc'
  status = verify_view(plan, view_of(out), code, error, op, replace, engine, threads)
end function

recursive integer function fill_each(self, elements, values, thread) result(status)
  class(element_filler), intent(inout) :: self
  integer(c_int32_t), intent(in) :: elements(:)
  type(c_ptr), intent(in) :: values
  integer, intent(in) :: thread
  SCALAR, pointer, contiguous :: batch(:, :, :)
  integer :: i
  call c_f_pointer(values, batch, [self%width, self%arity, size(elements, kind=c_int64_t)])
  do i = 1, size(elements)
    call self%code(elements(i), batch(:, :, i))
  end do
  status = 0 * thread ! which keeps `thread` from being unused
end function

integer function make_filler(plan, out, code, each, error) result(status)
  type(colorsched_plan), intent(in) :: plan
  type(colorsched_view), intent(in) :: out
  procedure(fill_element) :: code
  type(element_filler), intent(out) :: each
  type(colorsched_error), intent(inout), optional :: error
  each%code => code
  status = shape_of_element(plan, out, each%width, each%arity, error)
end function

integer function accumulate_elements(plan, out, code, error, op, replace, engine, threads) &
    result(status)
  type(colorsched_plan), intent(in) :: plan
  SCALAR, intent(inout), target :: out(..)
  procedure(fill_element) :: code
  include 'how.inc'
  type(element_filler) :: each
  status = make_filler(plan, view_of(out), code, each, error)
  if (status == COLORSCHED_OK) &
    status = accumulate_batches(plan, out, each, error, op, replace, engine, threads)
end function

integer function verify_code(plan, out, code, error, op, replace, engine, threads) result(status)
  type(colorsched_plan), intent(in) :: plan
  SCALAR, intent(inout), target :: out(..)
  procedure(fill_element) :: code
  include 'how.inc'
  type(element_filler) :: each
  status = make_filler(plan, view_of(out), code, each, error)
  if (status == COLORSCHED_OK) &
    status = verify_filler(plan, out, each, error, op, replace, engine, threads)
end function

#undef SCALAR
#undef SCALAR_TYPE
