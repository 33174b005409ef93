! Plans and their schedules. Elements, colors, tiles and steps count from 1 here.
module colorsched_plans
  use colorsched_c
  use colorsched_errors
  implicit none

  type :: colorsched_plan
    type(c_ptr) :: handle = c_null_ptr
  end type

  interface colorsched_plan_create
    module procedure plan_of_sets
  end interface

contains

  integer function colorsched_sets_describe(sets, info, error) result(status)
    type(colorsched_sets), intent(in) :: sets
    type(colorsched_sets_info), intent(out) :: info
    type(colorsched_error), intent(inout), optional :: error
    status = check_made(sets, error)
    if (status == COLORSCHED_OK) status = c_sets_describe(sets, info, error)
  end function

  integer function plan_of_sets(sets, plan, options, error) result(status)
    type(colorsched_sets), intent(in) :: sets
    type(colorsched_plan), intent(out) :: plan
    type(colorsched_plan_options), intent(in), optional :: options
    type(colorsched_error), intent(inout), optional :: error
    status = check_made(sets, error)
    if (status == COLORSCHED_OK) status = c_plan_create(sets, options, plan%handle, error)
  end function

  integer function colorsched_plan_import(sets, coloring, plan, error) result(status)
    type(colorsched_sets), intent(in) :: sets
    type(colorsched_coloring), intent(in) :: coloring
    type(colorsched_plan), intent(out) :: plan
    type(colorsched_error), intent(inout), optional :: error
    status = check_made(sets, error)
    if (status == COLORSCHED_OK) status = c_plan_import(sets, coloring, plan%handle, error)
  end function

  subroutine colorsched_plan_destroy(plan)
    type(colorsched_plan), intent(inout) :: plan
    call c_plan_destroy(plan%handle)
    plan%handle = c_null_ptr
  end subroutine

  integer function colorsched_plan_check(plan, sets, error) result(status)
    type(colorsched_plan), intent(in) :: plan
    type(colorsched_sets), intent(in) :: sets
    type(colorsched_error), intent(inout), optional :: error
    status = check_made(sets, error)
    if (status == COLORSCHED_OK) status = c_plan_check(plan%handle, sets, error)
  end function

  integer function colorsched_plan_describe(plan, info, error) result(status)
    type(colorsched_plan), intent(in) :: plan
    type(colorsched_plan_info), intent(out) :: info
    type(colorsched_error), intent(inout), optional :: error
    status = c_plan_describe(plan%handle, info, error)
  end function

  integer function colorsched_plan_shape(plan, shape, error) result(status)
    type(colorsched_plan), intent(in) :: plan
    type(colorsched_shape), intent(out) :: shape
    type(colorsched_error), intent(inout), optional :: error
    status = c_plan_shape(plan%handle, shape, error)
  end function

  ! Allocates the two permutations; without `new_row` the rows stay where they are.
  integer function colorsched_plan_reorder(plan, old_element, reordered, new_row, error) &
      result(status)
    type(colorsched_plan), intent(in) :: plan
    integer(c_int32_t), intent(out), allocatable :: old_element(:)
    type(colorsched_plan), intent(out) :: reordered
    integer(c_int32_t), intent(out), allocatable, optional :: new_row(:)
    type(colorsched_error), intent(inout), optional :: error
    type(colorsched_plan_info) :: info
    integer(c_int32_t), allocatable :: rows(:)
    status = colorsched_plan_describe(plan, info, error)
    if (status /= COLORSCHED_OK) return
    allocate (old_element(info%elements), stat=status)
    if (status == 0 .and. present(new_row)) allocate (rows(info%rows), stat=status)
    if (status /= 0) then
      status = refuse('out of memory for the permutations', error, COLORSCHED_ERROR_MEMORY)
      return
    end if
    status = c_plan_reorder(plan%handle, old_element, rows, reordered%handle, error)
    if (status /= COLORSCHED_OK) return
    old_element(:) = old_element + 1
    if (.not. present(new_row)) return
    rows(:) = rows + 1
    call move_alloc(rows, new_row)
  end function

  ! Trailing blanks are no part of a path, as in OPEN.
  integer function colorsched_plan_save(plan, path, error) result(status)
    type(colorsched_plan), intent(in) :: plan
    character(*), intent(in) :: path
    type(colorsched_error), intent(inout), optional :: error
    status = c_plan_save(plan%handle, trim(path) // c_null_char, error)
  end function

  integer function colorsched_plan_load(path, sets, plan, error) result(status)
    character(*), intent(in) :: path
    type(colorsched_sets), intent(in) :: sets
    type(colorsched_plan), intent(out) :: plan
    type(colorsched_error), intent(inout), optional :: error
    status = check_made(sets, error)
    if (status == COLORSCHED_OK) &
      status = c_plan_load(trim(path) // c_null_char, sets, plan%handle, error)
  end function

  integer function colorsched_plan_schedule(plan, schedule, error) result(status)
    type(colorsched_plan), intent(in) :: plan
    type(colorsched_schedule), intent(out) :: schedule
    type(colorsched_error), intent(inout), optional :: error
    status = c_plan_schedule(plan%handle, schedule, error)
  end function

  integer function colorsched_plan_tile_schedule(plan, schedule, error) result(status)
    type(colorsched_plan), intent(in) :: plan
    type(colorsched_schedule), intent(out) :: schedule
    type(colorsched_error), intent(inout), optional :: error
    status = c_plan_tile_schedule(plan%handle, schedule, error)
  end function

  integer function read_from_1(table, i)
    type(c_ptr), intent(in) :: table
    integer, intent(in) :: i
    integer(c_int32_t), pointer :: entries(:)
    call c_f_pointer(table, entries, [i])
    read_from_1 = entries(i) + 1
  end function

  ! A color has the tiles from its own first up to, but not including, the next color's first; and
  ! so on down. Each of these three takes one past the last too. Except in a tile schedule, each
  ! place is a tile and a step of its own. In one, give each thread whole tiles of a color: a tile's
  ! places run in order from first_place(first_step(tile)) to before that of tile + 1.
  integer function colorsched_first_tile(schedule, color)
    type(colorsched_schedule), intent(in) :: schedule
    integer, intent(in) :: color
    colorsched_first_tile = read_from_1(schedule%color_start, color)
  end function

  integer function colorsched_first_step(schedule, tile)
    type(colorsched_schedule), intent(in) :: schedule
    integer, intent(in) :: tile
    colorsched_first_step = read_from_1(schedule%tile_start, tile)
  end function

  integer function colorsched_first_place(schedule, step)
    type(colorsched_schedule), intent(in) :: schedule
    integer, intent(in) :: step
    colorsched_first_place = read_from_1(schedule%step_start, step)
  end function

  integer function colorsched_element_at(schedule, place)
    type(colorsched_schedule), intent(in) :: schedule
    integer, intent(in) :: place
    colorsched_element_at = read_from_1(schedule%elements, place)
  end function
end module
