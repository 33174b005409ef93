! A matrix's assembly from arrays of SCALAR, on the device where they lie.
use colorsched_matrices, only: colorsched_matrix, colorsched_matrix_describe, assemble_at, &
  check_length
use colorsched_types
implicit none
private
public :: colorsched_matrix_assemble

interface colorsched_matrix_assemble
  module procedure assemble
end interface

contains

integer function assemble(matrix, element_matrices, values, element_vectors, rhs, add, error, &
    stream) result(status)
  type(colorsched_matrix), intent(in) :: matrix
  SCALAR, intent(in), target :: element_matrices(..)
  SCALAR, intent(inout), target :: values(..)
  SCALAR, intent(in), target, optional :: element_vectors(..)
  SCALAR, intent(inout), target, optional :: rhs(..)
  logical, intent(in), optional :: add
  type(colorsched_error), intent(inout), optional :: error
  type(c_ptr), intent(in), optional :: stream
  type(colorsched_matrix_info) :: info
  type(colorsched_assembly) :: into
  type(c_ptr) :: vectors
  into = colorsched_assembly(SCALAR_TYPE, c_loc(values))
  if (present(add)) into%add = merge(1, 0, add)
  vectors = c_null_ptr
  status = colorsched_matrix_describe(matrix, info, error)
  if (status == COLORSCHED_OK) status = check_length('element_matrices', &
    shape(element_matrices, c_int64_t), is_contiguous(element_matrices), &
    info%element_matrix_values, info, error)
  if (status == COLORSCHED_OK) status = check_length('values', shape(values, c_int64_t), &
    is_contiguous(values), info%n_values, info, error)
  if (status == COLORSCHED_OK .and. present(element_vectors)) then
    vectors = c_loc(element_vectors)
    status = check_length('element_vectors', shape(element_vectors, c_int64_t), &
      is_contiguous(element_vectors), info%element_vector_values, info, error)
  end if
  if (status == COLORSCHED_OK .and. present(rhs)) then
    into%rhs = c_loc(rhs)
    status = check_length('rhs', shape(rhs, c_int64_t), is_contiguous(rhs), info%n_rows, info, error)
  end if
  if (status == COLORSCHED_OK) &
    status = assemble_at(matrix, into, c_loc(element_matrices), vectors, error, stream)
end function

#undef SCALAR
#undef SCALAR_TYPE
