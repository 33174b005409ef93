! The calls with a plan, against serial loops over Fortran's own arrays.
module element_code
  use colorsched
  implicit none
  integer, parameter :: N_CELLS = 3000, N_NODES = 700

  type, extends(colorsched_filler) :: stored_values
    real(c_double), pointer :: values(:, :, :)
  contains
    procedure :: fill
  end type

  ! Its updates do not commute, so the rows tell in what order they came.
  type, extends(colorsched_updater) :: history
    integer, pointer :: cells(:, :)
    integer :: rows(0:N_NODES) = 0, threads = 1
  contains
    procedure :: update
  end type

contains

  integer function fill(self, elements, values, thread)
    class(stored_values), intent(inout) :: self
    integer(c_int32_t), intent(in) :: elements(:)
    type(c_ptr), intent(in) :: values
    integer, intent(in) :: thread
    real(c_double), pointer :: batch(:, :, :)
    call c_f_pointer(values, batch, [3, 4, size(elements)])
    batch = self%values(:, :, elements)
    fill = merge(0, 1, thread >= 1)
  end function

  integer function update(self, elements, thread)
    class(history), intent(inout) :: self
    integer(c_int32_t), intent(in) :: elements(:)
    integer, intent(in) :: thread
    integer :: i, corner, row
    do i = 1, size(elements)
      do corner = 1, 4
        row = self%cells(corner, elements(i))
        if (row > 0) self%rows(row) = mod(31 * self%rows(row) + elements(i), 1000003)
      end do
    end do
    update = merge(0, 7, thread >= 1 .and. thread <= self%threads)
  end function
end module

program module_test
  use element_code
  implicit none

  integer, target :: table(7, N_CELLS) ! rows 2 to 5 are the nodes; 0 is skipped
  integer, pointer :: cells(:, :)
  real(c_double), target :: values(3, 4, N_CELLS), expected(3, N_NODES)
  type(colorsched_error) :: error
  type(colorsched_plan) :: plan

  call make_problem()
  call check(colorsched_plan_create(colorsched_sets_fixed(cells, N_NODES), plan, error=error))
  call test_forms_of_sets()
  call test_patches()
  call test_layouts()
  call test_scalar_types()
  call test_sharing()
  call test_replanning()
  call test_sets_by_address()
  call test_refusals()
  call test_bad_indices()
  call test_exclusive_updates()
  call test_live_schedules()
  call test_assembly()
  call test_reorder()
  call test_import()
  call test_plan_file()
  call colorsched_plan_destroy(plan)
  call colorsched_plan_destroy(plan)

contains

  include 'checks.inc'
  include 'replanning.inc'

  subroutine require_sums(out, what)
    real(c_double), intent(in) :: out(:, :)
    character(*), intent(in) :: what
    call require(all(abs(out - expected) <= 0), what)
  end subroutine

  ! Whole numbers, so that every order gives the same sums.
  subroutine make_problem()
    real, allocatable :: draws(:, :)
    integer :: cell, corner, n
    call random_seed(size=n)
    call random_seed(put=[(cell, cell=1, n)])
    allocate (draws(7, N_CELLS))
    call random_number(draws)
    call random_number(values)
    table = min(int(draws * (N_NODES + 1)), N_NODES)
    cells => table(2:5, :)
    values = aint(100 * values) + 1
    expected = 5
    do cell = 1, N_CELLS
      do corner = 1, 4
        n = cells(corner, cell)
        if (n > 0) expected(:, n) = expected(:, n) + values(:, corner, cell)
      end do
    end do
  end subroutine

  type(colorsched_runner) function runner_of(planned, width, type) result(runner)
    type(colorsched_plan), intent(in) :: planned
    integer, intent(in) :: width, type
    type(colorsched_runner_options) :: how
    how = colorsched_runner_defaults()
    how%width = width
    how%type = type
    how%threads = 3
    call check(colorsched_runner_create(planned, runner, how, error))
  end function

  ! A plan checks only against sets that list the same rows.
  subroutine test_forms_of_sets()
    integer, allocatable, target :: across(:, :), listed(:), offsets(:)
    integer(c_int64_t), allocatable, target :: wide(:, :)
    type(colorsched_sets_info) :: info
    type(colorsched_plan) :: mixed
    type(colorsched_runner) :: runner
    real(c_double) :: out(3, N_NODES)
    integer :: cell
    allocate (across, source=transpose(cells))
    allocate (wide(0:3, -5:N_CELLS - 6), source=int(cells, c_int64_t))
    call check(colorsched_plan_check(plan, colorsched_sets_fixed(across, N_NODES, 1), error))
    call check(colorsched_plan_check(plan, colorsched_sets_fixed(wide, N_NODES), error))
    call require(colorsched_plan_check(plan, colorsched_sets_fixed(table(1:4, :), N_NODES)) == &
      COLORSCHED_ERROR_STALE, 'other sets are stale')
    call check(colorsched_sets_describe(colorsched_sets_fixed(table(::2, ::3), N_NODES), info, &
      error))
    call require(info%elements == N_CELLS / 3 .and. info%max_arity == 4, 'a section with steps')
    call check(colorsched_sets_describe(colorsched_sets_fixed(table(:, 1:0), 0), info, error))
    call require(info%elements == 0, 'no elements')

    allocate (listed, source=[cells])
    allocate (offsets, source=[1, (4 * cell + 1 - mod(cell, 2), cell=1, N_CELLS)])
    call check(colorsched_plan_create(colorsched_sets_mixed(offsets, listed, N_NODES), mixed, &
      error=error))
    runner = runner_of(mixed, 3, COLORSCHED_F64)
    out = 5
    call check(colorsched_scatter(runner, values, out, error))
    call require_sums(out, 'mixed elements')
    call colorsched_runner_destroy(runner)
    call colorsched_plan_destroy(mixed)
    call refused(colorsched_sets_describe(colorsched_sets_mixed(offsets, listed(:9), N_NODES), &
      info, error), 'span all of `indices`')
    call refused(colorsched_plan_create(colorsched_sets_mixed(offsets(:N_CELLS), listed, N_NODES), &
      mixed, error=error), 'span all of `indices`')
    call refused(colorsched_runner_create_from_sets(colorsched_sets_mixed(offsets(:0), listed, 1), &
      runner, error=error), 'span all of `indices`')
    call refused(colorsched_plan_check(plan, colorsched_sets_fixed(cells, N_NODES, 0), error), &
      '`element_axis`')
    call check(colorsched_sets_describe(colorsched_sets_mixed(offsets(:1), listed(:0), 1), info, &
      error))
  end subroutine

  subroutine test_patches()
    integer, target :: centers(2, 2) = reshape([1, 1, 3, 2], [2, 2])
    integer :: patch(3, 3, 2), image(5, 4), painted(0:5, 0:4), i
    type(colorsched_plan) :: boxes
    type(colorsched_runner) :: runner
    patch = reshape([(i, i=1, 18)], shape(patch))
    painted = 0
    painted(0:2, 0:2) = patch(:, :, 1)
    painted(2:4, 1:3) = painted(2:4, 1:3) + patch(:, :, 2)
    call check(colorsched_plan_create(colorsched_sets_patches(centers, shape(image), 1), boxes, &
      error=error))
    runner = runner_of(boxes, 1, COLORSCHED_I32)
    image = 0
    call check(colorsched_scatter(runner, patch, image, error))
    call require(all(image == painted(1:, 1:)), 'patches')
    call colorsched_runner_destroy(runner)
    call colorsched_plan_destroy(boxes)
  end subroutine

  subroutine scatter_assumed_size(runner, from, to)
    type(colorsched_runner), intent(in) :: runner
    real(c_double) :: from(3, 4, *), to(3, *)
    call check(colorsched_scatter(runner, from, to, error))
  end subroutine

  subroutine test_layouts()
    real(c_double), target :: out(3, N_NODES), across(N_NODES, 3)
    type(colorsched_runner) :: runner
    type(stored_values) :: code
    runner = runner_of(plan, 3, COLORSCHED_F64)
    out = 5
    call scatter_assumed_size(runner, values, out)
    call require_sums(out, 'packed')
    across = 5
    call check(colorsched_scatter(runner, colorsched_array_strided(c_loc(values)), &
      colorsched_array_strided(across, 1, N_NODES), error, stream=c_null_ptr))
    call require_sums(transpose(across), 'strided')
    across = 5
    code%values => values
    call check(colorsched_accumulate(runner, code, &
      colorsched_array_separate(across(:, 1), across(:, 2), across(:, 3)), error))
    call require_sums(transpose(across), 'accumulated into separate arrays')
    call refused(colorsched_accumulate(runner, code, &
      colorsched_array_separate(across(:, 1), across(:, 2)), error), '2 separate arrays')
    call colorsched_runner_destroy(runner)
  end subroutine

  subroutine test_scalar_types()
    real(c_float) :: floats(3, N_NODES)
    integer(c_int64_t) :: longs(3, N_NODES)
    type(colorsched_runner) :: runner
    floats = 5
    runner = runner_of(plan, 3, COLORSCHED_F32)
    call check(colorsched_scatter(runner, real(values, c_float), floats, error))
    call require_sums(real(floats, c_double), 'f32')
    call colorsched_runner_destroy(runner)
    longs = 5
    runner = runner_of(plan, 3, COLORSCHED_I64)
    call check(colorsched_scatter(runner, int(values, c_int64_t), longs, error))
    call require_sums(real(longs, c_double), 'i64')
    call colorsched_runner_destroy(runner)
  end subroutine

  subroutine test_sharing()
    real(c_double) :: out(3, N_NODES)
    real(c_double), allocatable, target :: scratch(:)
    type(colorsched_runner) :: narrow, wide
    type(colorsched_runner_options) :: how
    type(colorsched_runner_info) :: info
    how = colorsched_runner_defaults()
    how%engine = COLORSCHED_ENGINE_TILES
    call check(colorsched_runner_create_from_sets(colorsched_sets_fixed(cells, N_NODES), narrow, &
      options=how, error=error))
    how%width = 3
    how%caller_scratch = 1
    call check(colorsched_runner_create_sharing(narrow, wide, options=how, error=error))
    call colorsched_runner_destroy(narrow)
    call check(colorsched_runner_describe(wide, info, error))
    allocate (scratch(info%scratch_bytes / 8))
    call check(colorsched_runner_set_scratch(wide, c_loc(scratch), info%scratch_bytes, error))
    out = 5
    call check(colorsched_scatter(wide, values, out, error))
    call require_sums(out, 'on shared tables')
    call colorsched_runner_destroy(wide)
  end subroutine

  subroutine test_refusals()
    real(c_double) :: out(3, N_NODES), across(N_NODES, 3), padded(4, N_NODES)
    real(c_float) :: floats(3, N_NODES)
    type(colorsched_runner) :: runner
    type(colorsched_plan) :: none
    out = 0; across = 0; padded = 0; floats = 0
    call refused(colorsched_scatter(runner, values, out, error), 'not been created')
    call refused(colorsched_runner_create(none, runner, error=error), '`plan`')
    runner = runner_of(plan, 3, COLORSCHED_F64)
    call refused(colorsched_scatter(runner, floats, floats, error), '`type`')
    call refused(colorsched_scatter(runner, values(:, :, 2:), out, error), '`values` has 35988')
    call refused(colorsched_scatter(runner, values, out(:, 2:), error), '`out` has 2097')
    call refused(colorsched_scatter(runner, values, across, error), 'components come first')
    call refused(colorsched_scatter(runner, values, padded(:3, :), error), 'not contiguous')
    call require(colorsched_scatter(runner, values, across) == COLORSCHED_ERROR_INVALID, 'no error')
    call refused(colorsched_scatter(runner, spread(values(:, 1, :), 2, 5), out, error), &
      '`values` has 15 scalars in each')
    call refused(colorsched_scatter(runner, colorsched_array_strided(values), &
      colorsched_array_strided(values(:, :, 9:)), error), 'overlap')
    call colorsched_runner_destroy(runner)
    runner = runner_of(plan, 1, COLORSCHED_F64)
    call refused(colorsched_scatter(runner, values, out, error), '`width` of 1')
    call refused(colorsched_scatter(runner, [values], out, error), '`out` has 3 scalars in each')
    call colorsched_runner_destroy(runner)
    call refused(colorsched_plan_create(colorsched_sets_fixed(cells, N_NODES - 1), none, &
      error=error), '700')
    call require(error%row == N_NODES .and. any(cells(:, error%element + 1) == N_NODES), 'culprit')
  end subroutine

  subroutine test_bad_indices()
    integer, target :: bars(2, 2) = reshape([1, 2, 2, 0], [2, 2])
    type(colorsched_sets) :: sets
    type(colorsched_sets_info) :: info
    type(colorsched_plan) :: none
    sets = colorsched_sets_fixed(bars, 2)
    sets%strict = 1
    call refused(colorsched_plan_create(sets, none, error=error), 'lists 0 at corner 1')
    sets%strict = 0
    bars(2, 2) = -1
    call refused(colorsched_plan_create(sets, none, error=error), 'only 0 is padding')
    sets%on_bad_index = COLORSCHED_ON_BAD_SKIP
    call check(colorsched_sets_describe(sets, info, error))
    call require(info%entries == 3, 'skipping by name')
  end subroutine

  subroutine test_assembly()
    type(colorsched_runner) :: runner
    type(colorsched_runner_options) :: how
    type(history) :: runs(2)
    integer :: run
    how = colorsched_runner_defaults()
    how%uses = COLORSCHED_USE_ASSEMBLE
    do run = 1, 2
      how%threads = 2 * run - 1
      runs(run) = history(cells=cells, threads=how%threads)
      call check(colorsched_runner_create(plan, runner, how, error))
      call check(colorsched_assemble(runner, runs(run), error))
      call colorsched_runner_destroy(runner)
    end do
    call require(any(runs(1)%rows /= 0) .and. all(runs(1)%rows == runs(2)%rows), 'assembly')
  end subroutine

  ! The four-level loop, which must visit each cell once.
  type(history) function replay(schedule, n_cells) result(replayed)
    type(colorsched_schedule), intent(in) :: schedule
    integer, intent(in) :: n_cells
    integer :: visits(n_cells), color, tile, step, place, cell
    replayed%cells => cells
    visits = 0
    do color = 1, int(schedule%n_colors)
      do tile = colorsched_first_tile(schedule, color), &
          colorsched_first_tile(schedule, color + 1) - 1
        do step = colorsched_first_step(schedule, tile), &
            colorsched_first_step(schedule, tile + 1) - 1
          do place = colorsched_first_place(schedule, step), &
              colorsched_first_place(schedule, step + 1) - 1
            cell = colorsched_element_at(schedule, place)
            visits(cell) = visits(cell) + 1 + replayed%update([cell], 1)
          end do
        end do
      end do
    end do
    call require(all(visits == 1), 'each cell once')
  end function

  ! The loop per color, in which no two cells may share a row.
  subroutine require_flat(schedule, n_cells)
    type(colorsched_schedule), intent(in) :: schedule
    integer, intent(in) :: n_cells
    integer :: visits(n_cells), last_color(0:N_NODES), color, place, cell, corner
    visits = 0
    last_color = 0
    do color = 1, int(schedule%n_colors)
      do place = colorsched_first_tile(schedule, color), &
          colorsched_first_tile(schedule, color + 1) - 1
        cell = colorsched_element_at(schedule, place)
        visits(cell) = visits(cell) + 1
        call require(all(last_color(cells(:, cell)) < color .or. cells(:, cell) == 0), 'no clash')
        do corner = 1, 4
          last_color(cells(corner, cell)) = color
        end do
      end do
    end do
    call require(all(visits == 1), 'each cell once, by colors')
  end subroutine

  subroutine test_exclusive_updates()
    type(colorsched_schedule) :: flat, tiled
    type(colorsched_runner) :: runner
    type(colorsched_runner_info) :: info
    type(colorsched_plan_info) :: planned
    type(history) :: threaded, by_colors, by_tiles
    runner = runner_of(plan, 1, COLORSCHED_F64)
    call check(colorsched_runner_describe(runner, info, error))
    call require(.not. c_associated(info%last_engine_name), 'no engine has run')
    threaded = history(cells=cells, threads=info%threads)
    call check(colorsched_for_each(runner, threaded, error))
    call check(colorsched_runner_describe(runner, info, error))
    call require(c_associated(info%last_engine_name, info%for_each_engine_name), 'the last engine')
    call check(colorsched_plan_schedule(plan, flat, error))
    call check(colorsched_plan_tile_schedule(plan, tiled, error))
    call check(colorsched_plan_describe(plan, planned, error))
    call require(flat%n_colors == planned%colors .and. tiled%n_colors == planned%tile_colors .and. &
      tiled%n_tiles < N_CELLS, 'both kinds of color')
    call require_flat(flat, N_CELLS)
    by_colors = replay(flat, N_CELLS)
    by_tiles = replay(tiled, N_CELLS)
    call require(all(threaded%rows == by_colors%rows .and. threaded%rows == by_tiles%rows), &
      'exclusive updates')
    threaded%threads = 0
    call refused(colorsched_for_each(runner, threaded, error), 'returned 7')
    call colorsched_runner_destroy(runner)
  end subroutine

  subroutine test_reorder()
    integer, allocatable :: old_element(:), new_row(:), renamed(:)
    integer, allocatable, target :: moved(:, :)
    type(colorsched_plan) :: reordered
    call check(colorsched_plan_reorder(plan, old_element, reordered, error=error))
    allocate (moved(4, N_CELLS))
    moved(:, :) = cells(:, old_element)
    call check(colorsched_plan_check(reordered, colorsched_sets_fixed(moved, N_NODES), error))
    call colorsched_plan_destroy(reordered)
    call check(colorsched_plan_reorder(plan, old_element, reordered, new_row, error))
    allocate (renamed(0:N_NODES), source=[0, new_row])
    moved(:, :) = reshape(renamed([cells(:, old_element)]), shape(moved))
    call check(colorsched_plan_check(reordered, colorsched_sets_fixed(moved, N_NODES), error))
    call colorsched_plan_destroy(reordered)
  end subroutine

  subroutine test_sets_by_address()
    integer, allocatable, target :: packed(:, :)
    integer(c_int64_t), allocatable, target :: listed(:), offsets(:)
    type(colorsched_sets) :: sets
    integer :: cell
    allocate (packed, source=cells)
    allocate (listed, source=[int(cells, c_int64_t)])
    allocate (offsets, source=[(4_c_int64_t * cell + 1, cell=0, N_CELLS)])
    sets = colorsched_sets_fixed(c_loc(packed), 4, N_CELLS, N_NODES)
    call require(sets%device == COLORSCHED_CUDA, 'an address is on the GPU')
    sets%device = COLORSCHED_CPU
    call check(colorsched_plan_check(plan, sets, error))
    sets = colorsched_sets_mixed(c_loc(offsets), c_loc(listed), N_CELLS, N_NODES, &
      index_type=COLORSCHED_I64, device=COLORSCHED_CPU)
    call check(colorsched_plan_check(plan, sets, error))
  end subroutine

  subroutine test_import()
    integer, target :: chain(2, 3) = reshape([1, 2, 2, 3, 3, 4], [2, 3]), colors(3)
    type(colorsched_coloring) :: coloring
    type(colorsched_plan) :: imported
    type(colorsched_plan_info) :: info
    coloring = colorsched_coloring_defaults()
    coloring%n_elements = 3
    coloring%color = c_loc(colors)
    colors = [1, 2, 1]
    call check(colorsched_plan_import(colorsched_sets_fixed(chain, 4), coloring, imported, error))
    call check(colorsched_plan_describe(imported, info, error))
    call require(info%method == COLORSCHED_IMPORTED .and. info%colors == 2, 'an imported coloring')
    call colorsched_plan_destroy(imported)
    colors = [1, 2, 2]
    call refused(colorsched_plan_import(colorsched_sets_fixed(chain, 4), coloring, imported, &
      error), 'row 3')
  end subroutine

  ! The path is padded with blanks, and lies beside this program.
  subroutine test_plan_file()
    character(4096) :: path
    character(20) :: version
    type(colorsched_plan) :: loaded
    integer :: unit
    call get_command_argument(0, path)
    path = trim(path) // '.plan'
    call check(colorsched_plan_save(plan, path, error))
    call check(colorsched_plan_load(path, colorsched_sets_fixed(cells, N_NODES), loaded, error))
    call colorsched_plan_destroy(loaded)
    open (newunit=unit, file=path, status='old')
    close (unit, status='delete')
    call refused(colorsched_plan_load(path, colorsched_sets_fixed(cells, N_NODES), loaded, error), &
      '.plan')
    write (version, '(i0, 2(".", i0))') COLORSCHED_VERSION_MAJOR, COLORSCHED_VERSION_MINOR, &
      COLORSCHED_VERSION_PATCH
    call require(colorsched_version() == version, 'the version')
  end subroutine
end program
