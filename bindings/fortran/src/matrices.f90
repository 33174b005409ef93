! Sparse matrices. An element's matrix lies column by column, as Fortran has it, and those of
! several sizes lie packed. Where an element lists a dof twice, its entries are added row by row.
module colorsched_matrices
  use colorsched_runners
  implicit none

  type :: colorsched_matrix
    type(c_ptr) :: handle = c_null_ptr
  end type

  interface colorsched_matrix_create
    module procedure matrix_of_sets
  end interface
  interface colorsched_matrix_pattern
    module procedure lend_pattern, copy_pattern
  end interface
  interface colorsched_matrix_assemble
    module procedure assemble_at
  end interface

contains

  ! Each index stands for `block` dofs, and the sets' rows count such blocks. With
  ! COLORSCHED_STORAGE_BSR_BY_COLUMNS, the values are (row_block, column_block, slots).
  integer function matrix_of_sets(rows, matrix, options, columns, pattern, error, block) &
      result(status)
    type(colorsched_sets), intent(in) :: rows
    type(colorsched_matrix), intent(out) :: matrix
    type(colorsched_matrix_options), intent(in), optional :: options
    type(colorsched_sets), intent(in), optional :: columns
    type(colorsched_csr), intent(in), optional, target :: pattern
    type(colorsched_error), intent(inout), optional :: error
    integer, intent(in), optional :: block
    type(colorsched_matrix_options) :: how
    if (present(options)) how = options
    if (present(block)) how%row_block = block
    if (present(block)) how%column_block = block
    status = check_made(rows, error)
    if (status == COLORSCHED_OK .and. present(columns)) status = check_made(columns, error)
    if (status == COLORSCHED_OK .and. present(pattern)) then
      how%pattern = c_loc(pattern)
      if (pattern%n_rows == BAD_OFFSETS) &
        status = refuse('the pattern has fewer `columns` than its `offsets` span', error)
    end if
    if (status == COLORSCHED_OK) status = c_matrix_create(rows, columns, how, matrix%handle, error)
  end function

  subroutine colorsched_matrix_destroy(matrix)
    type(colorsched_matrix), intent(inout) :: matrix
    call c_matrix_destroy(matrix%handle)
    matrix%handle = c_null_ptr
  end subroutine

  integer function colorsched_matrix_describe(matrix, info, error) result(status)
    type(colorsched_matrix), intent(in) :: matrix
    type(colorsched_matrix_info), intent(out) :: info
    type(colorsched_error), intent(inout), optional :: error
    status = c_matrix_describe(matrix%handle, info, error)
  end function

  ! As in C: from 0, and on the matrix's device.
  integer function lend_pattern(matrix, pattern, error) result(status)
    type(colorsched_matrix), intent(in) :: matrix
    type(colorsched_csr), intent(out) :: pattern
    type(colorsched_error), intent(inout), optional :: error
    status = c_matrix_pattern(matrix%handle, pattern, error)
  end function

  ! Allocates both on the host, and counts from 1.
  integer function copy_pattern(matrix, offsets, columns, error) result(status)
    type(colorsched_matrix), intent(in) :: matrix
    integer(c_int32_t), intent(out), allocatable :: offsets(:), columns(:)
    type(colorsched_error), intent(inout), optional :: error
    type(colorsched_csr) :: lent
    status = lend_pattern(matrix, lent, error)
    if (status == COLORSCHED_OK) call fetch(offsets, lent%offsets, int(lent%n_rows) + 1)
    if (status == COLORSCHED_OK) call fetch(columns, lent%columns, offsets(size(offsets)) - 1)
  contains
    subroutine fetch(array, from, n)
      integer(c_int32_t), intent(out), allocatable :: array(:)
      type(c_ptr), intent(in) :: from
      integer, intent(in) :: n
      allocate (array(n), stat=status)
      if (status /= 0) status = refuse('out of memory for the pattern', error, &
        COLORSCHED_ERROR_MEMORY)
      if (status == COLORSCHED_OK) &
        status = c_copy_indices(lent%device, array, from, 4_c_size_t * n, c_null_ptr, error)
      if (status == COLORSCHED_OK) array(:) = array + 1
    end subroutine
  end function

  integer function assemble_at(matrix, into, element_matrices, element_vectors, error, stream) &
      result(status)
    type(colorsched_matrix), intent(in) :: matrix
    type(colorsched_assembly), intent(in) :: into
    type(c_ptr), intent(in) :: element_matrices
    type(c_ptr), intent(in), optional :: element_vectors, stream
    type(colorsched_error), intent(inout), optional :: error
    status = c_matrix_assemble(matrix%handle, into, element_matrices, &
      or_default(element_vectors), or_default(stream), error)
  end function

  ! Element arrays that are too long are padded, and so lie otherwise than the call reads them.
  integer function check_length(name, extents, contiguous, needed, info, error) result(status)
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: extents(:), needed
    logical, intent(in) :: contiguous
    type(colorsched_matrix_info), intent(in) :: info
    type(colorsched_error), intent(inout), optional :: error
    character(200) :: message
    logical :: is_written
    status = check_whole(name, extents, contiguous, COLORSCHED_CPU, error)
    if (status /= COLORSCHED_OK) return
    is_written = name == 'values' .or. name == 'rhs'
    if (product(extents) < needed .or. (product(extents) > needed .and. .not. is_written)) then
      write (message, '(3a, i0, a, i0)') '`', name, '` has ', product(extents), &
        ' scalars, but the matrix needs ', needed
      status = refuse(message, error)
    else if (name == 'element_matrices' .and. size(extents) == 3 .and. needed > 0) then
      if (extents(3) /= info%n_elements .or. &
        extents(1) * extents(3) /= info%element_vector_values) &
        status = refuse('`element_matrices` must be (rows, columns, elements)', error)
    end if
  end function
end module
