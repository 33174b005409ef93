! Write sets, plans and matrices from indices of INDEX_KIND. A pointer dummy makes the compiler
! refuse an argument that is no target, or that it would have to copy.
private
public :: colorsched_sets_fixed, colorsched_sets_mixed, colorsched_sets_patches, &
  colorsched_csr_pattern, colorsched_plan_create, colorsched_matrix_create

interface colorsched_plan_create
  module procedure plan_of_indices
end interface
interface colorsched_matrix_create
  module procedure matrix_of_indices
end interface
interface colorsched_csr_pattern
  module procedure csr_pattern
end interface
interface colorsched_sets_fixed
  module procedure fixed
end interface
interface colorsched_sets_mixed
  module procedure mixed
end interface
interface colorsched_sets_patches
  module procedure patches
end interface

contains

! In indices, between neighbors along `axis`; any section of an array has such a stride.
integer(c_int64_t) function stride_of(indices, axis)
  integer(INDEX_KIND), intent(in), target :: indices(:, :)
  integer, intent(in) :: axis
  stride_of = 0
  if (size(indices, axis) < 2) return
  stride_of = (transfer(c_loc(indices(3 - axis, axis)), 0_c_intptr_t) - &
    transfer(c_loc(indices(1, 1)), 0_c_intptr_t)) / c_sizeof(0_INDEX_KIND)
end function

! `indices` is (arity, n_elements), or (n_elements, arity) with `element_axis` = 1.
type(colorsched_sets) function fixed(indices, n_rows, element_axis) result(sets)
  integer(INDEX_KIND), intent(in), pointer :: indices(:, :)
  integer, intent(in) :: n_rows
  integer, intent(in), optional :: element_axis
  integer :: axis
  axis = 2
  if (present(element_axis)) axis = element_axis
  sets = colorsched_sets(n_elements=BAD_AXIS)
  if (axis /= 1 .and. axis /= 2) return
  sets%n_elements = size(indices, axis, c_int64_t)
  sets%arity = size(indices, 3 - axis, c_int64_t)
  sets%n_rows = n_rows
  sets%index_type = INDEX_TYPE
  if (size(indices, kind=c_int64_t) == 0) return
  sets%indices = c_loc(indices(lbound(indices, 1), lbound(indices, 2)))
  sets%element_stride = stride_of(indices, axis)
  sets%corner_stride = stride_of(indices, 3 - axis)
end function

! Element e lists indices(offsets(e) : offsets(e + 1) - 1). The offsets must span all of
! `indices`, so give just the section in use of a longer array.
type(colorsched_sets) function mixed(offsets, indices, n_rows) result(sets)
  integer(INDEX_KIND), intent(in), pointer, contiguous :: offsets(:), indices(:)
  integer, intent(in) :: n_rows
  sets = colorsched_sets(n_elements=BAD_OFFSETS)
  if (size(offsets, kind=c_int64_t) == 0) return
  if (int(offsets(ubound(offsets, 1)), c_int64_t) - offsets(lbound(offsets, 1)) /= &
    size(indices, kind=c_int64_t)) return
  sets%n_elements = size(offsets, kind=c_int64_t) - 1
  sets%n_rows = n_rows
  sets%index_type = INDEX_TYPE
  sets%offset_type = INDEX_TYPE
  sets%offsets = c_loc(offsets)
  if (size(indices, kind=c_int64_t) > 0) sets%indices = c_loc(indices)
end function

! Patches of 2 * radius + 1 cells a side around centers(:, p), on an array of the shape `grid`.
type(colorsched_sets) function patches(centers, grid, radius) result(sets)
  integer(INDEX_KIND), intent(in), pointer :: centers(:, :)
  integer, intent(in) :: grid(:), radius
  integer :: dims
  dims = min(size(grid), 3)
  sets = fixed(centers, 0)
  sets%grid_dims = size(grid)
  sets%grid(:dims) = grid(:dims)
  sets%extent(:dims) = 2_c_int64_t * radius + 1
  sets%anchor(:dims) = radius
  sets%n_rows = product(sets%grid(:dims))
end function

! A matrix's pattern, from 1. It is square unless `n_columns` says otherwise.
type(colorsched_csr) function csr_pattern(offsets, columns, n_columns) result(pattern)
  integer(INDEX_KIND), intent(in), pointer, contiguous :: offsets(:), columns(:)
  integer, intent(in), optional :: n_columns
  pattern = colorsched_csr(n_rows=BAD_OFFSETS, offset_type=INDEX_TYPE, column_type=INDEX_TYPE)
  if (size(offsets) == 0) return
  if (offsets(ubound(offsets, 1)) - offsets(lbound(offsets, 1)) > size(columns, kind=c_int64_t)) &
    return
  pattern%n_rows = size(offsets) - 1
  pattern%n_columns = pattern%n_rows
  if (present(n_columns)) pattern%n_columns = n_columns
  pattern%offsets = c_loc(offsets)
  if (size(columns) > 0) pattern%columns = c_loc(columns)
end function

! These two keep nothing of `indices`, so it need not be a target.
integer function plan_of_indices(indices, n_rows, plan, options, error) result(status)
  integer(INDEX_KIND), intent(in), target :: indices(:, :)
  integer, intent(in) :: n_rows
  type(colorsched_plan), intent(out) :: plan
  type(colorsched_plan_options), intent(in), optional :: options
  type(colorsched_error), intent(inout), optional :: error
  status = plan_of_sets(fixed(indices, n_rows), plan, options, error)
end function

integer function matrix_of_indices(indices, n_rows, matrix, options, pattern, error, block) &
    result(status)
  integer(INDEX_KIND), intent(in), target :: indices(:, :)
  integer, intent(in) :: n_rows
  type(colorsched_matrix), intent(out) :: matrix
  type(colorsched_matrix_options), intent(in), optional :: options
  integer, intent(in), optional :: block
  type(colorsched_csr), intent(in), optional :: pattern
  type(colorsched_error), intent(inout), optional :: error
  status = matrix_of_sets(fixed(indices, n_rows), matrix, options, pattern=pattern, error=error, &
    block=block)
end function
