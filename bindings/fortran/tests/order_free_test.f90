! The calls with no plan. The values are whole multiples of 2^-40, so 64-bit integers sum them
! exactly, where doubles would round.
program order_free_test
  use, intrinsic :: ieee_arithmetic
  use colorsched
  implicit none
  integer, parameter :: N_CELLS = 2000, N_NODES = 50, I8 = c_int64_t
  real(c_double), parameter :: UNIT = 2d0**(-40), LARGEST = 2d0**12

  integer, target :: cells(4, N_CELLS) ! 0 is skipped
  integer(I8) :: units(3, 4, N_CELLS)
  real(c_double), target :: values(3, 4, N_CELLS)
  type(colorsched_error) :: error

  call make_problem()
  call test_scatter()
  call test_other_types()
  call test_scatter_by_address()
  call test_refused_scatters()
  call test_sums()
  call test_extremes()
  call test_refused_reductions()
  call test_bounded_sums()
  call test_checked_sums()
  call test_reports()

contains

  include 'checks.inc'

  elemental logical function same(a, b)
    real(c_double), intent(in) :: a, b
    same = transfer(a, 0_I8) == transfer(b, 0_I8)
  end function

  subroutine make_problem()
    real, allocatable :: draws(:, :)
    integer :: i, n
    call random_seed(size=n)
    call random_seed(put=[(i, i=1, n)])
    allocate (draws(4, N_CELLS))
    call random_number(draws)
    call random_number(values)
    cells = min(int(draws * (N_NODES + 1)), N_NODES)
    units = int((values - 0.49d0) * 2d0**52, I8)
    values = units * UNIT
  end subroutine

  function sums_of(terms) result(sums)
    integer(I8), intent(in) :: terms(:, :, :)
    integer(I8) :: sums(3, N_NODES)
    integer :: w, row
    sums = reshape([((sum(terms(w, :, :), cells == row), w=1, 3), row=1, N_NODES)], shape(sums))
  end function

  type(colorsched_runner_options) function options_for(width, op) result(how)
    integer, intent(in) :: width, op
    how = colorsched_runner_defaults()
    how%width = width
    how%op = op
  end function

  subroutine test_scatter()
    real(c_double) :: out(3, N_NODES), first(N_NODES)
    integer, allocatable, target :: reversed(:, :), offsets(:), listed(:)
    type(colorsched_sets) :: mixed
    out = 5
    call check(colorsched_order_free_scatter(colorsched_sets_fixed(cells, N_NODES), values, out, &
      options_for(3, COLORSCHED_ADD), error))
    call require(all(same(out, (sums_of(units) + 5 * 2_I8**40) * UNIT)), 'rounded once')
    first = 5
    allocate (reversed, source=cells(:, N_CELLS:1:-1))
    call check(colorsched_order_free_scatter(colorsched_sets_fixed(reversed, N_NODES), &
      [values(1, :, N_CELLS:1:-1)], first, error=error))
    call require(all(same(first, out(1, :))), 'in reverse, with the default options')
    first = 5
    allocate (listed, source=[cells])
    allocate (offsets, source=[1, 4, size(listed) + 1])
    mixed = colorsched_sets_mixed(offsets, listed, N_NODES)
    call check(colorsched_order_free_scatter(mixed, [values(1, :, :)], first, error=error))
    call require(all(same(first, out(1, :))), 'with offsets')
    call refused(colorsched_order_free_scatter(mixed, [values(1, :, 2:)], first, error=error), &
      'the scatter needs')
  end subroutine

  subroutine test_other_types()
    real(c_float) :: floats(3, N_NODES)
    integer(I8) :: longs(3, N_NODES)
    integer :: least(N_NODES), row
    type(colorsched_runner_options) :: how
    type(colorsched_sets) :: sets
    sets = colorsched_sets_fixed(cells, N_NODES)
    how = options_for(3, COLORSCHED_ADD)
    how%replace = 1
    floats = 5; longs = 5; least = huge(0)
    call check(colorsched_order_free_scatter(sets, real(units / 2**28, c_float), floats, how, &
      error))
    call require(all(abs(floats - real(sums_of(units / 2**28), c_float)) <= 0), 'f32')
    call check(colorsched_order_free_scatter(sets, units, longs, how, error))
    call require(all(longs == sums_of(units)), 'i64')
    call check(colorsched_order_free_scatter(sets, int(values(1, :, :)), least, &
      options_for(1, COLORSCHED_MIN), error))
    call require(all(least == [(minval(int(values(1, :, :)), cells == row), row=1, N_NODES)]), &
      'i32')
  end subroutine

  subroutine test_scatter_by_address()
    real(c_double), target :: out(3, N_NODES)
    integer(c_int8_t), allocatable, target :: workspace(:)
    integer(I8) :: bytes
    type(colorsched_runner_options) :: how
    type(colorsched_sets) :: sets
    sets = colorsched_sets_fixed(cells, N_NODES)
    how = options_for(3, COLORSCHED_ADD)
    call check(colorsched_order_free_workspace(sets, bytes, how, error))
    allocate (workspace(bytes), source=0_c_int8_t)
    out = 0
    call refused(colorsched_order_free_scatter(sets, c_loc(values), c_loc(out), c_loc(workspace), &
      bytes - 1, how, error), '`workspace` has')
    call check(colorsched_order_free_scatter(sets, c_loc(values), c_loc(out), c_loc(workspace), &
      bytes, how, error, stream=c_null_ptr))
    call check(colorsched_order_free_status(sets, c_loc(workspace), error))
    call require(all(same(out, sums_of(units) * UNIT)), 'by address')
    sets%n_rows = N_NODES - 1
    call refused(colorsched_order_free_scatter(sets, c_loc(values), c_loc(out), c_loc(workspace), &
      bytes, how, error), 'row 50')
    sets%on_bad_index = COLORSCHED_ON_BAD_DEFER
    workspace = 0
    call check(colorsched_order_free_scatter(sets, c_loc(values), c_loc(out), c_loc(workspace), &
      bytes, how, error))
    call refused(colorsched_order_free_status(sets, c_loc(workspace), error), 'row 50')
  end subroutine

  subroutine test_refused_scatters()
    real(c_double) :: out(3, N_NODES), across(N_NODES, 3), padded(4, N_NODES)
    type(colorsched_runner_options) :: how
    type(colorsched_sets) :: sets
    sets = colorsched_sets_fixed(cells, N_NODES)
    how = options_for(3, COLORSCHED_ADD)
    out = 0; across = 0; padded = 0
    call refused(colorsched_order_free_scatter(sets, values(:, :, 2:), out, how, error), &
      '`values` has 23988')
    call refused(colorsched_order_free_scatter(sets, values, out(:, 2:), how, error), &
      '`out` has 147')
    call refused(colorsched_order_free_scatter(sets, values, across, how, error), 'come first')
    call refused(colorsched_order_free_scatter(sets, values, padded(:3, :), how, error), &
      'not contiguous')
    call refused(colorsched_order_free_scatter(sets, values, out, error=error), '`width`')
    sets%n_rows = N_NODES - 1
    call refused(colorsched_order_free_scatter(sets, values, out, how, error), 'row 50')
    sets%on_bad_index = COLORSCHED_ON_BAD_DEFER
    call refused(colorsched_order_free_scatter(sets, values, out, how, error), 'row 50')
    sets%on_bad_index = COLORSCHED_ON_BAD_SKIP
    call check(colorsched_order_free_scatter(sets, values, out, how, error))
    how%engine = COLORSCHED_ENGINE_ATOMIC
    call refused(colorsched_order_free_scatter(sets, values, out, how, error), '`engine`')
    how = colorsched_runner_options(type=COLORSCHED_COMPLEX_F64, width=3)
    call refused(colorsched_order_free_scatter(sets, values, out, how, error), '`type`')
    how = options_for(3, COLORSCHED_ADD)
    how%device = COLORSCHED_CUDA
    call refused(colorsched_order_free_scatter(sets, values, out, how, error), 'addresses')
  end subroutine

  subroutine test_sums()
    real(c_double), target :: total, signs(3, 4, N_CELLS)
    real(c_float) :: float
    call check(colorsched_reduce(values, total, error=error))
    call require(same(total, sum(units) * UNIT), 'a sum')
    call check(colorsched_reduce(size(values), c_loc(values), c_loc(total), c_null_ptr, &
      error=error))
    call require(same(total, sum(units) * UNIT), 'a sum by address')
    signs = merge(2, -1, mod(units, 3_I8) == 0)
    call check(colorsched_dot(values, signs, total, error=error))
    call require(same(total, sum(units * int(signs, I8)) * UNIT), 'a dot product')
    call check(colorsched_dot(12, c_loc(values), c_loc(signs), c_loc(total), c_null_ptr, &
      error=error))
    call require(same(total, sum(units(:, :, 1) * int(signs(:, :, 1), I8)) * UNIT), 'by address')
    call check(colorsched_reduce([1e30, 3., -1e30], float, error=error))
    call require(abs(float - 3) <= 0, 'a sum in f32')
    call check(colorsched_dot([1e30, 3., 1e30], [1e30, 2., -1e30], float, error=error))
    call require(abs(float - 6) <= 0, 'a dot product in f32')
  end subroutine

  subroutine test_extremes()
    real(c_double), target :: found
    integer(I8), target :: from_0
    integer :: position
    call check(colorsched_reduce(values, found, position, options_for(1, COLORSCHED_MAX), error))
    call require(same(found, maxval(values)) .and. position == maxloc([values], 1), 'a maximum')
    call check(colorsched_reduce(size(values), c_loc(values), c_loc(found), c_null_ptr, &
      c_loc(from_0), options_for(1, COLORSCHED_MIN), error))
    call require(same(found, minval(values)) .and. from_0 + 1 == minloc([values], 1), 'a minimum')
    call check(colorsched_reduce(values(1, :, 1:0), found, position, &
      options_for(1, COLORSCHED_MIN), error))
    call require(found > huge(found) .and. position == 0, 'the minimum of nothing')
  end subroutine

  subroutine refuse_assumed_size(array)
    real(c_double) :: array(3, *), total
    call refused(colorsched_reduce(array, total, error=error), 'assumed size')
  end subroutine

  subroutine test_refused_reductions()
    real(c_double) :: total
    type(colorsched_runner_options) :: how
    integer :: position
    call refused(colorsched_reduce(values, total, position, error=error), 'no `position`')
    call refused(colorsched_reduce(values(1, :, :), total, error=error), 'not contiguous')
    call refused(colorsched_dot(values(:, :, 1), values(:, 1, :4), total, error=error), &
      '`y` is not')
    call refused(colorsched_dot(values, values(:, :, 2:), total, error=error), 'differ in size')
    call refuse_assumed_size(values)
    how = colorsched_runner_options(type=COLORSCHED_F32)
    call refused(colorsched_reduce(values, total, options=how, error=error), '`type`')
    call refused(colorsched_dot(values, values, total, how, error), '`type`')
    how = colorsched_runner_defaults()
    how%device = COLORSCHED_CUDA
    call refused(colorsched_reduce(values, total, options=how, error=error), 'its address')
  end subroutine

  elemental integer(I8) function ticks_in(value, tick)
    real(c_double), intent(in) :: value, tick
    ticks_in = int(ieee_rint(value / tick), I8)
  end function

  subroutine test_bounded_sums()
    real(c_double), allocatable, target :: rounded(:, :, :)
    real(c_double), target :: out(3, N_NODES), checked(3, N_NODES)
    type(colorsched_bound) :: bound
    integer :: cell, corner, row, w
    call check(colorsched_bound_create(1d0, 1, bound, error=error))
    call check(colorsched_bound_change(bound, LARGEST, size(cells), error))
    call require(same(bound%largest, LARGEST) .and. bound%count == size(cells), 'a changed bound')
    out = 0.1d0
    call check(colorsched_bound_round_sums(bound, out(:, 2:), error))
    call check(colorsched_bound_round_sums(bound, 3, c_loc(out), error))
    checked = out
    !$omp parallel do private(corner, row, w) num_threads(3) schedule(dynamic)
    do cell = 1, N_CELLS
      do corner = 1, 4
        row = cells(corner, cell)
        if (row == 0) cycle
        call colorsched_bounded_add(bound, checked(:, row), values(:, corner, cell))
        do w = 1, 3
          !$omp atomic
          out(w, row) = out(w, row) + colorsched_bounded_value(bound, values(w, corner, cell))
        end do
      end do
    end do
    call require(all(same(out, bound%tick * &
      (sums_of(ticks_in(values, bound%tick)) + ticks_in(0.1d0, bound%tick)))), 'bounded sums')
    call require(all(same(checked, out)), 'checked sums')

    allocate (rounded, source=values)
    call check(colorsched_bound_round_values(bound, rounded(:, :, 2:), error))
    call check(colorsched_bound_round_values(bound, 12, c_loc(rounded), error))
    call require(all(same(rounded, colorsched_bounded_value(bound, values))), 'the bits of C')
    call check(colorsched_bound_status(bound, error=error))
    call refused(colorsched_bound_round_values(bound, rounded(1, :, :), error), 'not contiguous')
    call colorsched_bound_destroy(bound)
    call colorsched_bound_destroy(bound)
    call refused(colorsched_bound_round_sums(bound, out, error), 'colorsched_bound_create')
    call colorsched_bounded_add(bound, out(1, 1), 0d0)
    call require(ieee_is_nan(out(1, 1)), 'a sum with no bound')
    call require(ieee_is_nan(colorsched_bounded_value(bound, 0d0)), 'a value with no bound')
  end subroutine

  subroutine test_checked_sums()
    type(colorsched_bound) :: bound
    type(colorsched_bound_usage) :: usage
    real(c_double) :: total
    integer :: i
    call check(colorsched_bound_create(8d0, COLORSCHED_ANY_COUNT, bound, error=error))
    total = 0
    do i = 1, 16
      call colorsched_bounded_add(bound, total, 0.25d0)
    end do
    call check(colorsched_bound_status(bound, error=error))
    call check(colorsched_bound_used(bound, usage, error))
    call require(all(same([total, usage%value, usage%sum, usage%share], &
      [4d0, 0.25d0, 4d0, 0.5d0])), 'the usage')
    do i = 1, 16
      call colorsched_bounded_add(bound, total, 8d0)
    end do
    call refused(colorsched_bound_status(bound, error=error), 'a sum reached')
    call require(ieee_is_nan(total), 'a sum past its range')
    total = 0.1d0
    call colorsched_bounded_add(bound, total, 1d0)
    call refused(colorsched_bound_status(bound, error=error), 'no whole number of ticks')
    call require(ieee_is_nan(total), 'a start off the grid')
    call colorsched_bound_destroy(bound)
  end subroutine

  subroutine test_reports()
    real(c_double) :: seen, past(1000), rounded(1000)
    type(colorsched_bound) :: bound
    integer :: i
    call refused(colorsched_bound_create(-1d0, 1, bound, error=error), '`largest`')
    call check(colorsched_bound_create(1d0, 10, bound, COLORSCHED_CPU, error))
    call require(all(same(colorsched_bounded_value(bound, [-1d0, 1d0, -0d0]), [-1d0, 1d0, 0d0])), &
      'values on the bound')
    call check(colorsched_bound_status(bound, seen, error))
    call require(same(seen, 0d0), 'nothing seen')

    past = [(-1 - i / 7d0, i=1, size(past))]
    !$omp parallel do num_threads(3)
    do i = 1, size(past)
      rounded(i) = colorsched_bounded_value(bound, past(i))
    end do
    call refused(colorsched_bound_status(bound, seen, error), 'past the bound')
    call require(error%status == COLORSCHED_ERROR_LIMIT .and. same(seen, -past(1000)), &
      'the largest')
    call refused(colorsched_bound_round_values(bound, past, error), 'past the bound')
    call require(all(ieee_is_nan(rounded) .and. ieee_is_nan(past)), 'NaN, past the bound')
    call require(ieee_is_nan(colorsched_bounded_value(bound, ieee_value(seen, ieee_quiet_nan))), &
      'a NaN is kept')
    call refused(colorsched_bound_status(bound, seen, error), 'nan')
    call require(ieee_is_nan(seen), 'a NaN is seen')
    call colorsched_bound_destroy(bound)
  end subroutine
end program
