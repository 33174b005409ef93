! Matrices, against a dense loop in the order of the elements.
program matrix_test
  use colorsched
  implicit none
  integer, parameter :: N_CELLS = 500, N_NODES = 40

  integer, target :: cells(3, N_CELLS) ! 0 is skipped
  real(c_double), target :: ke(6, 6, N_CELLS), fe(6, N_CELLS)
  real(c_double) :: dense(2 * N_NODES, 2 * N_NODES), load(2 * N_NODES)
  type(colorsched_matrix_options) :: options
  type(colorsched_matrix) :: matrix
  type(colorsched_error) :: error
  integer, allocatable, target :: offsets(:), columns(:)

  call make_problem()
  call check(colorsched_matrix_create(cells, N_NODES, matrix, block=2, error=error))
  call check(colorsched_matrix_pattern(matrix, offsets, columns, error))
  call test_assembly()
  call test_other_types()
  call test_refusals()
  call colorsched_matrix_destroy(matrix)
  options%row_block = 2
  options%column_block = 2
  call test_own_pattern()
  call test_blocks()
  deallocate (offsets, columns)

contains

  include 'checks.inc'

  subroutine make_problem()
    integer :: e, i, j
    ke = reshape([(sin(real(i, c_double)) * 10d0**mod(i, 7), i=1, size(ke))], shape(ke))
    fe = ke(:, 2, :) / 3
    dense = 0
    load = 0
    do e = 1, N_CELLS
      cells(:, e) = mod([e, 7 * e + 1, e * e], N_NODES + 1)
      do i = 1, 6
        if (dof(e, i) < 1) cycle
        load(dof(e, i)) = load(dof(e, i)) + fe(i, e)
        do j = 1, 6
          if (dof(e, j) > 0) dense(dof(e, i), dof(e, j)) = dense(dof(e, i), dof(e, j)) + ke(i, j, e)
        end do
      end do
    end do
  end subroutine

  integer function dof(e, i)
    integer, intent(in) :: e, i
    dof = 2 * cells((i + 1) / 2, e) - mod(i, 2)
  end function

  logical function same_bits(a, b)
    real(c_double), intent(in) :: a(:), b(:)
    same_bits = all(transfer(a, [0_c_int64_t]) == transfer(b, [0_c_int64_t]))
  end function

  function expected() result(values)
    real(c_double) :: values(size(columns))
    integer :: row
    do row = 1, size(offsets) - 1
      values(offsets(row):offsets(row + 1) - 1) = dense(row, columns(offsets(row):offsets(row + 1) - 1))
    end do
  end function

  subroutine test_assembly()
    real(c_double), target :: values(size(columns)), rhs(2 * N_NODES)
    values = 5
    call check(colorsched_matrix_assemble(matrix, ke, values, fe, rhs, error=error))
    call require(same_bits(values, expected()) .and. same_bits(rhs, load), 'the bits of the loop')
    call require(count(abs(dense) > 0) == size(columns), 'just the slots that are needed')
    call check(colorsched_matrix_assemble(matrix, ke, values, add=.true., error=error))
    call require(maxval(abs(values - 2 * expected())) < 1d-6, 'added to')
    call check(colorsched_matrix_assemble(matrix, &
      colorsched_assembly_into(COLORSCHED_F64, c_loc(values), c_null_ptr), c_loc(ke), error=error))
    call require(same_bits(values, expected()), 'by address')
  end subroutine

  subroutine test_other_types()
    complex(c_double) :: wide(size(columns))
    complex(c_float) :: narrow(size(columns))
    real(c_float) :: single(size(columns))
    call check(colorsched_matrix_assemble(matrix, cmplx(2 * ke, ke, c_double), wide, error=error))
    call require(same_bits(aimag(wide), expected()) .and. same_bits(real(wide), 2 * expected()), &
      'complex')
    call check(colorsched_matrix_assemble(matrix, cmplx(0, ke, c_float), narrow, error=error))
    call check(colorsched_matrix_assemble(matrix, real(ke, c_float), single, error=error))
    call require(maxval(abs(single - expected())) < 50 .and. &
      .not. any(abs(aimag(narrow) - single) > 0), 'single precision')
  end subroutine

  subroutine test_refusals()
    real(c_double) :: values(size(columns)), rhs(2 * N_NODES)
    call refused(colorsched_matrix_assemble(matrix, ke(:, :, 2:), values, error=error), &
      '17964 scalars, but the matrix needs 18000')
    call refused(colorsched_matrix_assemble(matrix, reshape(ke, [N_CELLS, 6, 6]), values, &
      error=error), '(rows, columns, elements)')
    call refused(colorsched_matrix_assemble(matrix, ke, values(2:), error=error), '`values` has')
    call refused(colorsched_matrix_assemble(matrix, ke, values, rhs=rhs, error=error), &
      '`element_vectors` is NULL')
    call refused(colorsched_matrix_assemble(matrix, ke, values, ke(:, 1, :), rhs, error=error), &
      'not contiguous')
  end subroutine

  ! Each row backwards.
  subroutine test_own_pattern()
    real(c_double) :: values(size(columns))
    integer :: row
    do row = 1, size(offsets) - 1
      columns(offsets(row):offsets(row + 1) - 1) = columns(offsets(row + 1) - 1:offsets(row):-1)
    end do
    call refused(colorsched_matrix_create(colorsched_sets_fixed(cells, N_NODES), matrix, options, &
      pattern=colorsched_csr_pattern(offsets, columns(2:)), error=error), 'fewer `columns`')
    call check(colorsched_matrix_create(int(cells, c_int64_t), N_NODES, matrix, options, &
      pattern=colorsched_csr_pattern(offsets, columns), error=error))
    call check(colorsched_matrix_assemble(matrix, ke, values, error=error))
    call require(same_bits(values, expected()), 'an own pattern')
    call colorsched_matrix_destroy(matrix)
  end subroutine

  subroutine test_blocks()
    real(c_double), allocatable :: blocks(:, :, :)
    integer :: row, slot
    options%storage = COLORSCHED_STORAGE_BSR_BY_COLUMNS
    call check(colorsched_matrix_create(colorsched_sets_fixed(cells, N_NODES), matrix, options, &
      columns=colorsched_sets_fixed(cells, N_NODES), error=error))
    call check(colorsched_matrix_pattern(matrix, offsets, columns, error))
    allocate (blocks(2, 2, size(columns)))
    call check(colorsched_matrix_assemble(matrix, ke, blocks, error=error))
    do row = 1, N_NODES
      do slot = offsets(row), offsets(row + 1) - 1
        call require(same_bits([blocks(:, :, slot)], &
          [dense(2 * row - 1:2 * row, 2 * columns(slot) - 1:2 * columns(slot))]), 'a block')
      end do
    end do
    call colorsched_matrix_destroy(matrix)
  end subroutine
end program
