! The tests of a runner that plans again, for module_test.f90.

  ! The runner starts with a few cells, and its checks of the arrays must follow each replan.
  subroutine test_replanning()
    integer, target :: listed(5), offsets(3) = [1, 3, 6]
    integer(c_int64_t), target :: wide(4) = [1, 2, 3, 3], wide_offsets(3) = [1, 2, 5]
    real(c_double) :: out(3, N_NODES), ones(3, 5), few(3, 3)
    type(colorsched_plan_options) :: planning
    type(colorsched_runner_options) :: how
    type(colorsched_runner) :: runner
    type(colorsched_sets) :: sets
    integer :: method
    planning = colorsched_plan_options_defaults()
    how = colorsched_runner_defaults()
    how%width = 3
    how%max_elements = N_CELLS
    how%max_rows = N_NODES
    ones = 1
    do method = COLORSCHED_QUICK, COLORSCHED_QUICK_FLAT
      planning%method = method
      call check(colorsched_runner_create_from_sets(colorsched_sets_fixed(cells(:, :9), N_NODES), &
        runner, planning, how, error))
      call check(colorsched_runner_replan(runner, colorsched_sets_fixed(cells, N_NODES), error))
      call check(colorsched_runner_replan_status(runner, error))
      call refused(colorsched_scatter(runner, values(:, :, :9), out, error), 'needs 36000')
      out = 5
      call check(colorsched_scatter(runner, values, out, error))
      call require_sums(out, 'sums after a replan')

      listed = [1, 2, 2, 9, 3]
      sets = colorsched_sets_mixed(offsets, listed, 3)
      call refused(colorsched_runner_replan(runner, sets, error), 'element 1 lists row 9')
      call refused(colorsched_scatter(runner, values, out, error), 'until a replan succeeds')
      sets%on_bad_index = COLORSCHED_ON_BAD_DEFER
      call check(colorsched_runner_replan(runner, sets, error))
      call refused(colorsched_runner_replan_status(runner, error), 'element 1 lists row 9')
      call refused(colorsched_scatter(runner, ones(:, :4), few, error), 'needs 15')
      few = 0
      call check(colorsched_scatter(runner, ones, few, error))
      call require(all(nint(few(2, :)) == [1, 2, 1]), 'a deferred bad index is skipped')
      call refused(colorsched_runner_replan(runner, colorsched_sets_mixed(offsets(:2), listed, 9), &
        error), 'span all of `indices`')
      call refused(colorsched_scatter(runner, ones, few, error), 'until a replan succeeds')
      call refused(colorsched_runner_replan(runner, colorsched_sets_fixed(table, N_NODES), error), &
        'max_arity')

      call check(colorsched_runner_replan(runner, colorsched_sets_mixed(wide_offsets, wide, 3)))
      call refused(colorsched_scatter(runner, ones(:, :3), few, error), 'needs 12')
      call colorsched_runner_destroy(runner)
    end do
    runner = runner_of(plan, 3, COLORSCHED_F64)
    call refused(colorsched_runner_replan(runner, colorsched_sets_fixed(cells, N_NODES), error), &
      'max_elements')
    call refused(colorsched_runner_replan_status(runner, error), 'max_elements')
    call colorsched_runner_destroy(runner)
  end subroutine

  subroutine test_live_schedules()
    type(colorsched_schedule), pointer :: flat, tiled
    type(colorsched_runner) :: runner
    type(history) :: by_colors, by_tiles
    call refused(colorsched_runner_live_schedules(runner, flat, error=error), '`runner`')
    call require(.not. associated(flat), 'nothing is lent')
    call check(colorsched_runner_create_from_sets(colorsched_sets_fixed(cells(:, :9), N_NODES), &
      runner, colorsched_plan_options(method=COLORSCHED_QUICK), &
      colorsched_runner_options(max_elements=N_CELLS), error))
    call check(colorsched_runner_live_schedules(runner, flat, tiled, error))
    call require_flat(flat, 9)
    call check(colorsched_runner_replan(runner, colorsched_sets_fixed(cells, N_NODES), error))
    call require_flat(flat, N_CELLS)
    by_colors = replay(flat, N_CELLS)
    by_tiles = replay(tiled, N_CELLS)
    call require(all(by_colors%rows == by_tiles%rows), 'live schedules')
    call colorsched_runner_destroy(runner)
  end subroutine
