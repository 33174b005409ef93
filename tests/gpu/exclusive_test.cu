// Exclusive updates on the GPU, against a serial replay in the plan's order.
#include "gpu/support.cuh"
#include "support/replay.h"

template <int Arity, int Width = 3>
static void check_update(const planned &job, int seed, int shared_bytes = SM_75_SHARED) {
  owned_memory expected(replayed(&job.sets, job.plan, Width), free);
  owned_runner runner = bind_for_card(job, gpu_options(COLORSCHED_I64, Width), shared_bytes);
  on_gpu<int64_t> rows(nullptr, job.sets.sets.n_rows * Width);
  auto code = [] __device__(int element, colorsched::rows<int64_t, Arity, Width> &mine) {
    int64_t carry = element + 1;
    for (int corner = 0; corner < Arity; corner++)
      if (mine.skipped(corner))
        carry += mine(corner, 1);
    for (int corner = 0; corner < Arity; corner++)
      for (int w = 0; w < Width; w++)
        mine(corner, w) = mine.skipped(corner) ? 7 : stir(mine(corner, w), &carry);
  };
  directly_or_captured(seed, [&](cudaStream_t stream) {
    ASSERT_OK(colorsched::update(runner.get(), rows.get(), code, stream, &error));
  });
  ck_assert(rows.equals(expected.get()));
}

START_TEST(update_matches_the_replay) { check_update<8>(planned(sample_lists(_i), _i), _i); }
END_TEST

START_TEST(update_runs_hubs_and_chains) {
  check_update<2>(planned(sample_hard(_i < 4 ? SHAPE_HUB : SHAPE_CHAIN), _i), _i);
}
END_TEST

// The rows of a tile take 100 KiB or more, so the smaller cards cannot stage them.
START_TEST(wide_rows_fit_every_card) {
  check_update<8, 17>(planned(sample_grid(3, 12, true)), _i, card_shared_bytes[_i]);
}
END_TEST

START_TEST(update_runs_sets_without_locality) {
  check_update<8>(planned(sample_scattered(20000 / _i, _i, 1000)), _i);
}
END_TEST

// Such a kernel changes the layout of every other kernel's shared memory in its file.
__global__ void demand_alignment(float *out) {
  extern __shared__ __align__(128) float aligned[];
  *out = aligned[threadIdx.x];
}

struct listing {
  const int64_t *start;
  const int64_t *row;
  int64_t *rows;
};

// The leader reads and broadcasts, and the team's last thread writes.
template <class Team>
static void check_team(const planned &job, int seed, listing sets, const void *expected) {
  owned_runner runner = bind(job, gpu_options(COLORSCHED_F64, 1));
  on_gpu<int64_t> rows(nullptr, job.sets.sets.n_rows);
  sets.rows = rows.get();
  auto code = [=] __device__(int element, auto team) {
    int64_t carry = element + 1;
    for (int64_t i = sets.start[element]; i < sets.start[element + 1]; i++) {
      if (sets.row[i] < 0)
        continue;
      int64_t stirred = team.broadcast(team.rank() ? -1 : stir(sets.rows[sets.row[i]], &carry));
      if (team.rank() == team.size() - 1)
        sets.rows[sets.row[i]] = stirred;
      team.sync();
    }
  };
  directly_or_captured(seed, [&](cudaStream_t stream) {
    ASSERT_OK(colorsched::for_each<Team>(runner.get(), code, stream, &error));
  });
  ck_assert_msg(rows.equals(expected), "a team of %d differs", Team::size());
}

__global__ void stir_tiles(colorsched_schedule plan, int first_tile, listing sets) {
  int tile = first_tile + static_cast<int>(blockIdx.x);
  for (int step = plan.tile_start[tile]; step < plan.tile_start[tile + 1]; step++) {
    for (unsigned at = plan.step_start[step] + threadIdx.x;
         at < static_cast<unsigned>(plan.step_start[step + 1]); at += blockDim.x) {
      int element = plan.elements[at];
      int64_t carry = element + 1;
      for (int64_t i = sets.start[element]; i < sets.start[element + 1]; i++)
        if (sets.row[i] >= 0)
          sets.rows[sets.row[i]] = stir(sets.rows[sets.row[i]], &carry);
    }
    __syncthreads();
  }
}

static void check_own_kernels(const planned &job, listing sets, const void *expected) {
  owned_runner runner = bind(job, gpu_options(COLORSCHED_F64, 1));
  const colorsched_schedule *lent[2] = {};
  ASSERT_OK(colorsched_runner_live_schedules(runner.get(), &lent[0], &lent[1], &error));
  for (const colorsched_schedule *plan : lent) {
    on_gpu<int64_t> rows(nullptr, job.sets.sets.n_rows);
    sets.rows = rows.get();
    for (int color = 0; color < plan->n_colors; color++)
      stir_tiles<<<plan->color_start[color + 1] - plan->color_start[color], 32>>>(
          *plan, plan->color_start[color], sets);
    ck_assert(rows.equals(expected));
  }
}

START_TEST(teams_and_own_kernels_match_the_replay) {
  planned job(sample_any(_i), _i);
  owned_memory expected(replayed(&job.sets, job.plan, 1), free);
  on_gpu<int64_t> start(job.sets.start, job.sets.sets.n_elements + 1);
  on_gpu<int64_t> row(job.sets.row, job.sets.n_entries);
  listing sets{start.get(), row.get(), nullptr};
  check_team<colorsched::thread_team>(job, _i, sets, expected.get());
  check_team<colorsched::warp_team>(job, _i, sets, expected.get());
  check_team<colorsched::block_team<96>>(job, _i, sets, expected.get());
  check_own_kernels(job, sets, expected.get());
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("gpu exclusive", &tests);
  tcase_add_loop_test(tests, update_matches_the_replay, 0, seeds(100));
  tcase_add_loop_test(tests, wide_rows_fit_every_card, 0, cards_within_this_one());
  tcase_add_loop_test(tests, update_runs_sets_without_locality, 1, 5);
  tcase_add_loop_test(tests, update_runs_hubs_and_chains, 0, 8);
  tcase_add_loop_test(tests, teams_and_own_kernels_match_the_replay, 4 * SHAPE_CHAIN,
                      4 * SHAPE_CHAIN + 4);
  tcase_add_loop_test(tests, teams_and_own_kernels_match_the_replay, N_HARD_SEEDS,
                      N_HARD_SEEDS + seeds(60));
  return suite;
}
