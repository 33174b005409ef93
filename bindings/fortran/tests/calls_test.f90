! A plan's own calls and the scatter with no plan, against serial loops.
module calls_problem
  use colorsched
  implicit none
  integer, parameter :: N_CELLS = 900, N_NODES = 300

  integer, target :: cells(4, N_CELLS) ! 0 is skipped
  real(c_double), target :: values(3, 4, N_CELLS)
  integer, target :: history(N_NODES), visits(N_CELLS)
  real(c_double), target :: fx(N_NODES), fy(N_NODES), fz(N_NODES)

  type, extends(colorsched_filler) :: stored_values
    integer :: outcome = 0
  contains
    procedure :: fill
  end type

  type, extends(colorsched_updater) :: recorder
    integer :: outcome = 0
  contains
    procedure :: update
  end type

contains

  subroutine give_values(cell, into)
    integer, intent(in) :: cell
    real(c_double), intent(inout) :: into(:, :)
    if (any(shape(into) /= [3, 4])) error stop 'the shape of an element''s values'
    into = values(:, :, cell)
  end subroutine

  subroutine give_ones(cell, into)
    integer, intent(in) :: cell
    integer(c_int64_t), intent(inout) :: into(:, :)
    into = min(cell, 1)
  end subroutine

  subroutine give_new_values(cell, into)
    integer, intent(in) :: cell
    real(c_double), intent(inout) :: into(:, :)
    visits(cell) = visits(cell) + 1
    into = visits(cell)
  end subroutine

  ! Its updates do not commute, so the rows tell in what order they came.
  subroutine record(cell)
    integer, intent(in) :: cell
    integer :: corner, row
    visits(cell) = visits(cell) + 1
    do corner = 1, 4
      row = cells(corner, cell)
      if (row > 0) history(row) = mod(31 * history(row) + cell, 1000003)
    end do
  end subroutine

  subroutine stray(cell)
    integer, intent(in) :: cell
    if (cell == 7) fz(N_NODES) = fz(N_NODES) + 1
  end subroutine

  integer function fill(self, elements, values, thread)
    class(stored_values), intent(inout) :: self
    integer(c_int32_t), intent(in) :: elements(:)
    type(c_ptr), intent(in) :: values
    integer, intent(in) :: thread
    real(c_double), pointer :: batch(:, :, :)
    integer :: i
    call c_f_pointer(values, batch, [3, 4, size(elements)])
    do i = 1, size(elements)
      call give_values(elements(i), batch(:, :, i))
    end do
    fill = merge(self%outcome, 1, thread >= 1)
  end function

  integer function update(self, elements, thread)
    class(recorder), intent(inout) :: self
    integer(c_int32_t), intent(in) :: elements(:)
    integer, intent(in) :: thread
    integer :: i
    do i = 1, size(elements)
      call record(elements(i))
    end do
    update = merge(self%outcome, 1, thread >= 1)
  end function
end module

program calls_test
  use calls_problem
  implicit none

  real(c_double) :: sums(3, N_NODES), largest(3, N_NODES)
  integer :: degree(N_NODES)
  real(c_double), target :: out(3, N_NODES)
  type(colorsched_error) :: error
  type(colorsched_plan) :: plan

  call make_problem()
  call check(colorsched_plan_create(cells, N_NODES, plan, error=error))
  call test_scatter()
  call test_types()
  call test_sections()
  call test_views()
  call test_other_sets()
  call test_small_sets()
  call test_no_plan()
  call test_slips()
  call test_accumulate()
  call test_update()
  call colorsched_plan_destroy(plan)
  call refused(colorsched_plan_scatter(plan, values, out, error), '`plan`')

contains

  include 'checks.inc'

  ! Whole numbers, so that every order gives the same sums. No cell lists the last node.
  subroutine make_problem()
    integer :: cell, corner, i, row
    values = reshape([(mod(37 * i, 101) + 1, i=1, size(values))], shape(values))
    sums = 0
    largest = 0
    degree = 0
    do cell = 1, N_CELLS
      cells(:, cell) = mod([cell, 7 * cell + 1, cell * cell, 11 * cell + 5], N_NODES)
      do corner = 1, 4
        row = cells(corner, cell)
        if (row == 0) cycle
        sums(:, row) = sums(:, row) + values(:, corner, cell)
        largest(:, row) = max(largest(:, row), values(:, corner, cell))
        degree(row) = degree(row) + 1
      end do
    end do
    out = 0
  end subroutine

  ! Clears `out` for the next call.
  subroutine require_out(expected, what)
    real(c_double), intent(in) :: expected(:, :)
    character(*), intent(in) :: what
    call require(all(abs(out - expected) <= 0), what)
    out = 0
  end subroutine

  subroutine test_scatter()
    type(colorsched_shape) :: counts
    call check(colorsched_plan_shape(plan, counts, error))
    call require(all([counts%n_elements, counts%arity, counts%n_entries, counts%n_rows] == &
      [N_CELLS, 4, 4 * N_CELLS, N_NODES]), 'the shape')
    out = 5
    call check(colorsched_plan_scatter(plan, values, out, error))
    call require_out(sums + 5, 'added to')
    out(:, :N_NODES - 1) = 5
    call check(colorsched_plan_scatter(plan, values, out, error, replace=.true., threads=3))
    call require_out(sums, 'replaced')
    call check(colorsched_plan_scatter(plan, values, out, error, op=COLORSCHED_MAX))
    call require_out(largest, 'the largest')
    call check(colorsched_plan_scatter(plan, values, out, error, engine=COLORSCHED_ENGINE_ATOMIC, &
      stream=c_null_ptr))
    call require_out(sums, 'on atomics')
    call check(colorsched_plan_scatter(plan, reshape(values, [3, 4 * N_CELLS]), out, error))
    call require_out(sums, 'one axis for the entries')
    call check(colorsched_plan_scatter(plan, 2d0, out, error))
    call require_out(spread(2d0 * degree, 1, 3), 'one value for all')
  end subroutine

  subroutine test_types()
    real(c_float) :: single(3, N_NODES)
    integer(c_int32_t) :: narrow(N_NODES)
    integer(c_int64_t) :: wide(3, 15, 20)
    complex(c_double) :: waves(3, N_NODES)
    complex(c_float) :: ripples(2, N_NODES)
    single = 0; narrow = 0; wide = 0; waves = 0; ripples = 0
    call check(colorsched_plan_scatter(plan, real(values, c_float), single, error))
    call check(colorsched_plan_scatter(plan, 1, narrow, error))
    call check(colorsched_plan_scatter(plan, int(values, c_int64_t), wide, error))
    call check(colorsched_plan_scatter(plan, cmplx(1, values, c_double), waves, error))
    call check(colorsched_plan_scatter(plan, cmplx(values(1, :, :), 1, c_float), ripples(2, :), error))
    call require(all(nint(single) == nint(sums)) .and. all(narrow == degree), 'f32 and i32')
    call require(all([wide] == nint([sums])), 'i64, with rows on two axes')
    call require(all(nint(aimag(waves)) == nint(sums)), 'complex f64')
    call require(all(nint(real(ripples(2, :))) == nint(sums(1, :))) .and. &
      all(nint(aimag(ripples(2, :))) == degree) .and. all(abs(ripples(1, :)) <= 0), 'complex f32')
  end subroutine

  subroutine test_sections()
    type :: node
      real(c_double) :: x = 7, mass = 0
    end type
    type(node) :: nodes(N_NODES)
    real(c_double), allocatable, target :: padded(:, :, :), wide(:, :)
    allocate (padded(0:4, -1:4, N_CELLS), wide(-1:3, 0:N_NODES), source=0d0)
    padded(1:3, 1:4, :) = values
    call check(colorsched_plan_scatter(plan, padded(1:3, 1:4, :), wide(0:2, 1:), error))
    out = wide(0:2, 1:)
    call require(nint(sum(wide)) == nint(sum(sums)), 'nothing outside the section')
    call require_out(sums, 'sections')
    call check(colorsched_plan_scatter(plan, colorsched_view_of(padded(1:3, 1:4, :)), &
      colorsched_view_of(out(3:1:-1, N_NODES:1:-1)), error))
    call require_out(sums(3:1:-1, N_NODES:1:-1), 'backwards')
    call check(colorsched_plan_scatter(plan, values(2, :, :), nodes%mass, error))
    call require(all(abs(nodes%mass - sums(2, :)) + abs(nodes%x - 7) <= 0), 'a field of a type')
  end subroutine

  subroutine test_views()
    real(c_double), allocatable, target :: across(:, :), reversed(:, :, :), vx(:, :), vy(:, :)
    type(c_ptr) :: values_address, out_address, stream
    fx = 0; fy = 0; fz = 0
    call check(colorsched_plan_scatter(plan, colorsched_view_of(values), &
      colorsched_view_of(fx, fy, fz), error))
    out = transpose(reshape([fx, fy, fz], [N_NODES, 3]))
    call require_out(sums, 'separate rows')
    allocate (vx, source=values(1, :, :))
    allocate (vy, source=values(2, :, :))
    call check(colorsched_plan_scatter(plan, colorsched_view_of(vx, vy), &
      colorsched_view_of(out(:2, :)), error))
    out(3, :) = sums(3, :)
    call require_out(sums, 'separate values')
    allocate (across(N_NODES, 3), source=0d0)
    allocate (reversed, source=reshape(values, [N_CELLS, 4, 3], order=[3, 2, 1]))
    call check(colorsched_plan_scatter(plan, colorsched_view_of(reversed, transposed=.true.), &
      colorsched_view_of(across, transposed=.true.), error))
    out = transpose(across)
    call require_out(sums, 'transposed')
    values_address = c_loc(values)
    out_address = c_loc(out)
    stream = c_null_ptr
    call check(colorsched_plan_scatter(plan, &
      colorsched_view_of(values_address, COLORSCHED_F64, [3, 4, N_CELLS]), &
      colorsched_view_of(out_address, COLORSCHED_F64, [3, N_NODES]), error, stream=stream))
    call require_out(sums, 'by address')
  end subroutine

  subroutine test_other_sets()
    integer(c_int64_t) :: table(6, N_CELLS)
    integer, target :: offsets(4), listed(6), centers(2, 1)
    integer :: counts(3), image(5, 4), i
    integer(c_int64_t) :: ones(3)
    type(colorsched_plan) :: other
    table = -9
    table(2:5, :) = cells
    call check(colorsched_plan_create(table(2:5, :), N_NODES, other, error=error))
    call check(colorsched_plan_scatter(other, values, out, error))
    call require_out(sums, 'a section of 64-bit indices')
    call colorsched_plan_destroy(other)
    call refused(colorsched_plan_create(table, N_NODES, other, error=error), '-9')

    offsets = [1, 2, 4, 7]
    listed = [1, 1, 2, 1, 2, 3]
    counts = 0
    call check(colorsched_plan_create(colorsched_sets_mixed(offsets, listed, 3), other, error=error))
    call check(colorsched_plan_scatter(other, [1, 2, 3, 4, 5, 6], counts, error))
    call check(colorsched_sets_scatter(colorsched_sets_mixed(offsets, listed, 3), &
      [1, 2, 3, 4, 5, 6], counts, error))
    call require(all(counts == 2 * [7, 8, 6]), 'mixed sets')
    call refused(colorsched_plan_scatter(other, [1, 2, 3], counts, error), 'needs (1, 6)')
    call refused(colorsched_sets_scatter(colorsched_sets_mixed(offsets, listed, 3), [1, 2, 3], &
      counts, error), 'needs (1, 6)')
    ones = 0
    call refused(colorsched_plan_accumulate(other, ones, give_ones, error), 'differ in arity')
    call colorsched_plan_destroy(other)

    centers(:, 1) = [3, 2]
    image = 0
    call check(colorsched_plan_create(colorsched_sets_patches(centers, shape(image), 1), other, &
      error=error))
    call check(colorsched_plan_scatter(other, reshape([(i, i=1, 9)], [3, 3, 1]), image, error))
    call require(all([image(2:4, 1:3)] == [(i, i=1, 9)]) .and. sum(image) == 45, 'a patch')
    call colorsched_plan_destroy(other)
  end subroutine

  ! Axes of one item, or of none, have no stride to tell.
  subroutine test_small_sets()
    type(colorsched_plan) :: other
    integer :: n_cells, arity, n_rows, cell, corner
    integer, target :: indices(2, 2)
    real(c_double) :: expected(3, N_NODES)
    do n_rows = 0, 2
      do n_cells = 0, 2
        do arity = 1, 2
          indices = min(reshape([1, 2, 2, 1], [2, 2]), n_rows)
          expected = 0
          do cell = 1, n_cells
            do corner = 1, merge(arity, 0, n_rows > 0)
              expected(:2, indices(corner, cell)) = expected(:2, indices(corner, cell)) + &
                values(:2, corner, cell)
            end do
          end do
          call check(colorsched_plan_create(indices(:arity, :n_cells), n_rows, other, error=error))
          call check(colorsched_plan_scatter(other, values(:2, :arity, :n_cells), &
            out(:2, :n_rows), error))
          call require_out(expected, 'small sets')
          call check(colorsched_sets_scatter(colorsched_sets_fixed(indices(:arity, :n_cells), &
            n_rows), values(:2, :arity, :n_cells), out(:2, :n_rows), error))
          call require_out(expected, 'small sets with no plan')
          call colorsched_plan_destroy(other)
        end do
      end do
    end do
  end subroutine

  subroutine test_no_plan()
    type(colorsched_sets) :: sets
    call check(colorsched_sets_scatter(colorsched_sets_fixed(cells, N_NODES), values, out, error))
    call require_out(sums, 'no plan')
    sets = colorsched_sets_fixed(cells, N_NODES)
    call check(colorsched_sets_scatter(sets, values(3:1:-1, :, :), out, error, op=COLORSCHED_MAX))
    call require_out(largest(3:1:-1, :), 'the largest, with no plan')
    call check(colorsched_sets_scatter(sets, 1d0, out, error))
    call require_out(spread(1d0 * degree, 1, 3), 'one value, with no plan')
    call refused(colorsched_sets_scatter(sets, values(:, :, 2:), out, error), '(3, 4, 899)')
    call refused(colorsched_sets_scatter(colorsched_sets_fixed(cells, N_NODES, 3), values, out, &
      error), '`element_axis`')
    call refused(colorsched_sets_scatter(colorsched_sets_fixed(cells, 200), values, out(:, :200), &
      error), 'row')
    out = 0
  end subroutine

  subroutine scatter_to_assumed_size(rows)
    real(c_double), intent(inout) :: rows(3, *)
    call refused(colorsched_plan_scatter(plan, values, rows, error), 'assumed size')
  end subroutine

  subroutine test_slips()
    real(c_double), target :: across(N_NODES, 3), flat(3 * N_NODES), grid(3, 11, 6, 5)
    real(c_float), target :: single(3, N_NODES)
    type(colorsched_view) :: unset
    call refused(colorsched_plan_scatter(plan, values(:, :, 2:), out, error), &
      '`values` has the shape (3, 4, 899), but the call needs (3, 4, 900)')
    call refused(colorsched_plan_scatter(plan, values, out(:, 2:), error), &
      '`out` has the shape (3, 299), but the call needs (width, 300)')
    call refused(colorsched_plan_scatter(plan, values, across, error), '(300, 3)')
    call refused(colorsched_plan_scatter(plan, values, flat, error), '(900)')
    call refused(colorsched_plan_scatter(plan, values, out(:2, :), error), 'needs (2, 4, 900)')
    call refused(colorsched_plan_scatter(plan, values, fx, error), 'needs (1, 4, 900)')
    call refused(colorsched_plan_scatter(plan, values(1, :, :), out, error), 'needs (3, 4, 900)')
    call refused(colorsched_plan_scatter(plan, reshape(values, [4, 3, N_CELLS]), out, error), &
      '(4, 3, 900)')
    call refused(colorsched_plan_scatter(plan, transpose(values(1, :, :)), fx, error), '(900, 4)')
    call refused(colorsched_plan_scatter(plan, values, out(:0, :), error), '(0, 300)')
    call refused(colorsched_plan_scatter(plan, values, grid(:, :10, :, :), error), 'not contiguous')
    call refused(colorsched_plan_scatter(plan, 1d0, grid(1, :10, :, :), error), 'one stride')
    call refused(colorsched_plan_scatter(plan, colorsched_view_of(values), &
      colorsched_view_of(single), error), 'differ in type')
    call refused(colorsched_plan_scatter(plan, colorsched_view_of(values), &
      colorsched_view_of(fx, fy, flat), error), 'differ in shape')
    call refused(colorsched_plan_scatter(plan, colorsched_view_of(values), &
      colorsched_view_of(fx, fy), error), 'needs (2, 4, 900)')
    call refused(colorsched_plan_scatter(plan, unset, unset, error), 'colorsched_view_of')
    call refused(colorsched_plan_scatter(plan, colorsched_view_of(values), &
      colorsched_view_of(values(:, 1, :N_NODES)), error), 'overlap')
    call refused(colorsched_plan_scatter(plan, values, out, error, op=99), '`op`')
    call scatter_to_assumed_size(out)
    call require(colorsched_plan_scatter(plan, values, across) == COLORSCHED_ERROR_INVALID, 'no error')
    call require_out(0 * sums, 'a refused call writes nothing')
  end subroutine

  subroutine test_accumulate()
    type(stored_values) :: code
    integer(c_int64_t) :: counts(N_NODES)
    call check(colorsched_plan_verify_accumulate(plan, out, give_values, error))
    call check(colorsched_plan_verify_accumulate(plan, out, code, error))
    call check(colorsched_plan_accumulate(plan, out, give_values, error))
    call require_out(sums, 'a subroutine')
    call check(colorsched_plan_accumulate(plan, out, code, error, op=COLORSCHED_MAX))
    call require_out(largest, 'a filler')
    call check(colorsched_plan_accumulate(plan, colorsched_view_of(out(3:1:-1, :)), code, error))
    call require_out(sums(3:1:-1, :), 'a filler, into a view')
    counts = 0
    call check(colorsched_plan_accumulate(plan, counts, give_ones, error))
    call require(all(counts == degree), 'integers')
    call refused(colorsched_plan_accumulate(plan, out(:, 2:), give_values, error), '(3, 299)')
    visits = 0
    call require(colorsched_plan_verify_accumulate(plan, out, give_new_values) == &
      COLORSCHED_ERROR_MISMATCH, 'code that does not repeat')
    code%outcome = 7
    call refused(colorsched_plan_accumulate(plan, out, code, error), 'returned 7')
  end subroutine

  subroutine test_update()
    type(colorsched_plan) :: ordered
    type(recorder) :: code
    integer :: serial(N_NODES), cell
    history = 0
    do cell = 1, N_CELLS
      call record(cell)
    end do
    serial = history
    history = 0
    visits = 0
    call check(colorsched_plan_create(cells, N_NODES, ordered, &
      colorsched_plan_options(method=COLORSCHED_ORDERED), error))
    call check(colorsched_plan_verify_update(ordered, record, [colorsched_view_of(history)], &
      [colorsched_view_of(visits)], error))
    call check(colorsched_plan_verify_update(plan, code, [colorsched_view_of(history)], &
      [colorsched_view_of(visits)], error, tolerance=1d-9))
    call check(colorsched_plan_update(ordered, record, error))
    call require(all(history == serial) .and. all(visits == 1), 'the serial loop''s updates')
    history = 0
    call check(colorsched_plan_update(ordered, code, error))
    call require(all(history == serial) .and. all(visits == 2), 'an updater')
    call colorsched_plan_destroy(ordered)
    call refused(colorsched_plan_verify_update(plan, stray, [colorsched_view_of(fx, fy, fz)], &
      error=error), 'element 6')
    call require(error%status == COLORSCHED_ERROR_CONFLICT .and. error%row == N_NODES, 'a stray write')
    call refused(colorsched_plan_verify_update(plan, record, [colorsched_view_of(visits)], &
      error=error), '`rows` has the shape (900)')
    code%outcome = 7
    call refused(colorsched_plan_update(plan, code, error), 'returned 7')
  end subroutine
end program
