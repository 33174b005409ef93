! Explicit dynamics of a truss lattice, as in a crash code: nodal forces in separate arrays fx, fy
! and fz, and the nodes of each bar among other data in one table. The forces are assembled by the
! program's own OpenMP loop over the tiles, and by a scatter; neither needs an atomic.
program explicit_dynamics
  use colorsched
  use omp_lib
  implicit none

  integer, parameter :: dp = c_double, SIDE = 16, N_NODES = SIDE**3, N_STEPS = 100
  integer, parameter :: SERIAL = 1, OWN_LOOP = 2, SCATTERED = 3
  real(dp), parameter :: STIFFNESS(2) = [1.0_dp, 0.5_dp], DT = 0.05_dp

  integer, allocatable, target :: bars(:, :) ! material, first node, second node
  real(dp), allocatable :: rest_length(:)
  real(dp), allocatable, target :: bar_forces(:, :, :)
  real(dp), target :: fx(N_NODES), fy(N_NODES), fz(N_NODES)
  real(dp) :: rest(3, N_NODES), x(3, N_NODES), v(3, N_NODES), reference(3, N_NODES)
  type(colorsched_error) :: error
  type(colorsched_sets) :: sets
  type(colorsched_plan) :: plan
  type(colorsched_schedule) :: schedule
  type(colorsched_runner) :: runner
  type(colorsched_runner_options) :: how

  call make_lattice()
  sets = colorsched_sets_fixed(bars(2:3, :), N_NODES)
  call check(colorsched_plan_create(sets, plan, error=error))
  call check(colorsched_plan_tile_schedule(plan, schedule, error))
  how = colorsched_runner_defaults()
  how%width = 3

  call simulate(SERIAL, threads=1)
  reference = x
  call compare(OWN_LOOP, 'the OpenMP loop')
  call compare(SCATTERED, 'the scatter')
  call colorsched_plan_destroy(plan)
  deallocate (bars, rest_length, bar_forces)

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
    allocate (bar_forces(3, 2, n))
  end subroutine

  ! The force on the bar's first node; the second gets its opposite.
  pure function pull(bar)
    integer, intent(in) :: bar
    real(dp) :: pull(3), along(3)
    along = x(:, bars(3, bar)) - x(:, bars(2, bar))
    pull = STIFFNESS(bars(1, bar)) * (1 - rest_length(bar) / sqrt(sum(along**2))) * along
  end function

  subroutine add_forces(bar)
    integer, intent(in) :: bar
    real(dp) :: force(3)
    integer :: side
    force = pull(bar)
    do side = 2, 3
      fx(bars(side, bar)) = fx(bars(side, bar)) + force(1)
      fy(bars(side, bar)) = fy(bars(side, bar)) + force(2)
      fz(bars(side, bar)) = fz(bars(side, bar)) + force(3)
      force = -force
    end do
  end subroutine

  subroutine assemble_by_own_loop()
    integer :: color, tile, place
    !$omp parallel private(color, place)
    do color = 1, int(schedule%n_colors)
      !$omp do schedule(dynamic)
      do tile = colorsched_first_tile(schedule, color), &
          colorsched_first_tile(schedule, color + 1) - 1
        do place = colorsched_first_place(schedule, colorsched_first_step(schedule, tile)), &
            colorsched_first_place(schedule, colorsched_first_step(schedule, tile + 1)) - 1
          call add_forces(colorsched_element_at(schedule, place))
        end do
      end do
    end do
    !$omp end parallel
  end subroutine

  subroutine assemble_by_scatter()
    integer :: bar
    !$omp parallel do
    do bar = 1, size(bars, 2)
      bar_forces(:, 1, bar) = pull(bar)
      bar_forces(:, 2, bar) = -bar_forces(:, 1, bar)
    end do
    call check(colorsched_scatter(runner, colorsched_array_strided(bar_forces), &
      colorsched_array_separate(fx, fy, fz), error))
  end subroutine

  real(dp) function energy()
    energy = (sum(v**2) + sum(STIFFNESS(bars(1, :)) * &
      (norm2(x(:, bars(3, :)) - x(:, bars(2, :)), 1) - rest_length)**2)) / 2
  end function

  ! Leapfrog with unit masses, from a twisting velocity.
  subroutine simulate(method, threads)
    integer, intent(in) :: method, threads
    integer :: step, bar
    real(dp) :: first_energy
    call omp_set_num_threads(threads)
    call check(colorsched_runner_create(plan, runner, how, error))
    x = rest
    v = 0.05_dp * sin(cshift(rest, 1, 1) / 2)
    first_energy = energy()
    do step = 1, N_STEPS
      x = x + DT / 2 * v
      fx = 0; fy = 0; fz = 0
      select case (method)
      case (SERIAL)
        do bar = 1, size(bars, 2)
          call add_forces(bar)
        end do
      case (OWN_LOOP)
        call assemble_by_own_loop()
      case (SCATTERED)
        call assemble_by_scatter()
      end select
      v(1, :) = v(1, :) + DT * fx
      v(2, :) = v(2, :) + DT * fy
      v(3, :) = v(3, :) + DT * fz
      x = x + DT / 2 * v
    end do
    call colorsched_runner_destroy(runner)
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
