! Explicit dynamics of a truss lattice, as in a crash code, with the nodes of each bar among other
! data in one table. The nodal forces are assembled in four ways, none of which needs an atomic.
module lattice
  use colorsched
  implicit none

  integer, parameter :: dp = c_double, SIDE = 16, N_NODES = SIDE**3
  real(dp), parameter :: STIFFNESS(2) = [1.0_dp, 0.5_dp]

  integer, allocatable :: bars(:, :) ! material, first node, second node
  real(dp), allocatable :: rest_length(:)
  real(dp) :: rest(3, N_NODES), x(3, N_NODES), v(3, N_NODES)
  real(dp), target :: force(3, N_NODES)

contains

  ! Bars along the cubes' edges, and softer ones across their faces.
  subroutine make_lattice()
    integer, parameter :: WAYS(3, 6) = reshape([1,0,0, 0,1,0, 0,0,1, 1,1,0, 0,1,1, 1,0,1], [3, 6])
    integer :: node, way, n, at(3)
    allocate (bars(3, 6 * N_NODES))
    n = 0
    do node = 1, N_NODES
      at = mod((node - 1) / [1, SIDE, SIDE**2], SIDE)
      rest(:, node) = at
      do way = 1, 6
        if (any(at + WAYS(:, way) == SIDE)) cycle
        n = n + 1
        bars(:, n) = [sum(WAYS(:, way)), node, node + sum(WAYS(:, way) * [1, SIDE, SIDE**2])]
      end do
    end do
    bars = bars(:, :n)
    rest_length = norm2(rest(:, bars(3, :)) - rest(:, bars(2, :)), 1)
  end subroutine

  subroutine bar_forces(bar, values)
    integer, intent(in) :: bar
    real(dp), intent(inout) :: values(:, :)
    real(dp) :: along(3)
    along = x(:, bars(3, bar)) - x(:, bars(2, bar))
    values(:, 1) = STIFFNESS(bars(1, bar)) * (1 - rest_length(bar) / sqrt(sum(along**2))) * along
    values(:, 2) = -values(:, 1)
  end subroutine

  subroutine add_forces(bar)
    integer, intent(in) :: bar
    real(dp) :: values(3, 2)
    call bar_forces(bar, values)
    force(:, bars(2:3, bar)) = force(:, bars(2:3, bar)) + values
  end subroutine

  real(dp) function energy()
    energy = (sum(v**2) + sum(STIFFNESS(bars(1, :)) * &
      (norm2(x(:, bars(3, :)) - x(:, bars(2, :)), 1) - rest_length)**2)) / 2
  end function
end module

program explicit_dynamics
  use lattice
  use omp_lib
  implicit none

  integer, parameter :: N_STEPS = 100
  integer, parameter :: SERIAL = 1, SCATTERED = 2, ACCUMULATED = 3, UPDATED = 4, OWN_LOOP = 5
  real(dp), parameter :: DT = 0.05_dp

  real(dp), allocatable :: stored(:, :, :), reference(:, :)
  type(colorsched_error) :: error
  type(colorsched_plan) :: plan, flat
  type(colorsched_schedule) :: schedule

  call make_lattice()
  allocate (stored(3, 2, size(bars, 2)))
  call check(colorsched_plan_create(bars(2:3, :), N_NODES, plan, error=error))
  call check(colorsched_plan_create(bars(2:3, :), N_NODES, flat, &
    colorsched_plan_options(method=COLORSCHED_GREEDY), error))
  call check(colorsched_plan_schedule(flat, schedule, error))

  call simulate(SERIAL, threads=1)
  allocate (reference, source=x)
  call check(colorsched_plan_verify_accumulate(plan, force, bar_forces, error))
  call check(colorsched_plan_verify_update(plan, add_forces, [colorsched_view_of(force)], &
    error=error))
  call compare(SCATTERED, 'the scatter')
  call compare(ACCUMULATED, 'the accumulation')
  call compare(UPDATED, 'the update')
  call compare(OWN_LOOP, 'the OpenMP loop')
  call colorsched_plan_destroy(plan)
  call colorsched_plan_destroy(flat)
  deallocate (bars, rest_length, stored, reference)

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= COLORSCHED_OK) error stop colorsched_message(error)
  end subroutine

  subroutine expect(holds, claim)
    logical, intent(in) :: holds
    character(*), intent(in) :: claim
    print '(2a)', merge('right: ', 'WRONG: ', holds), claim
    if (.not. holds) error stop 1
  end subroutine

  subroutine assemble(method)
    integer, intent(in) :: method
    integer :: bar, color, place
    force = 0
    select case (method)
    case (SERIAL)
      do bar = 1, size(bars, 2)
        call add_forces(bar)
      end do
    case (SCATTERED)
      !$omp parallel do
      do bar = 1, size(bars, 2)
        call bar_forces(bar, stored(:, :, bar))
      end do
      call check(colorsched_plan_scatter(plan, stored, force, error))
    case (ACCUMULATED)
      call check(colorsched_plan_accumulate(plan, force, bar_forces, error))
    case (UPDATED)
      call check(colorsched_plan_update(plan, add_forces, error))
    case (OWN_LOOP)
      do color = 1, int(schedule%n_colors)
        !$omp parallel do
        do place = colorsched_first_tile(schedule, color), &
            colorsched_first_tile(schedule, color + 1) - 1
          call add_forces(colorsched_element_at(schedule, place))
        end do
      end do
    end select
  end subroutine

  ! Leapfrog with unit masses, from a twisting velocity.
  subroutine simulate(method, threads)
    integer, intent(in) :: method, threads
    integer :: step
    real(dp) :: first_energy
    call omp_set_num_threads(threads)
    x = rest
    v = 0.05_dp * sin(cshift(rest, 1, 1) / 2)
    first_energy = energy()
    do step = 1, N_STEPS
      x = x + DT / 2 * v
      call assemble(method)
      v = v + DT * force
      x = x + DT / 2 * v
    end do
    if (method == SERIAL) call expect(abs(energy() / first_energy - 1) < 1e-3_dp .and. &
      maxval(abs(x - rest)) > 0.01_dp, 'the lattice moves, and keeps its energy')
  end subroutine

  subroutine compare(method, name)
    integer, intent(in) :: method
    character(*), intent(in) :: name
    integer(c_int64_t), allocatable :: bits(:)
    call simulate(method, threads=1)
    call expect(all(abs(x - reference) < 1e-12_dp), name // ' matches the serial loop to rounding')
    allocate (bits, source=transfer(x, [0_c_int64_t]))
    call simulate(method, threads=3)
    call expect(all(bits == transfer(x, bits)), name // ' gives the same bits on 1 and 3 threads')
  end subroutine
end program
