// Owners for what the C++ and CUDA tests make.
#ifndef TESTS_OWNERS_HPP
#define TESTS_OWNERS_HPP

#include "support/cards.h"
#include "support/hard_shapes.h"
#include "support/plans.h"
#include "support/scatter_case.h"
#include "support/suite.h"

#include <cstdlib>
#include <memory>

struct planned {
  sample sets;
  colorsched_plan *plan;

  planned(sample made, uint64_t seed) : sets(made), plan(random_plan(&sets, seed)) {}
  explicit planned(sample made)
      : sets(made), plan(plan_with(&sets.sets, options_for(COLORSCHED_GROW))) {}
  planned(const planned &) = delete;
  ~planned() {
    colorsched_plan_destroy(plan);
    sample_free(&sets);
  }
};

struct owned_case : scatter_case {
  owned_case(const sample &made, colorsched_runner_options how, bool exact)
      : scatter_case(scatter_case_make(&made, how, exact, 1)) {}
  owned_case(const owned_case &) = delete;
  ~owned_case() { scatter_case_free(this); }
};

using owned_runner = std::unique_ptr<colorsched_runner, decltype(&colorsched_runner_destroy)>;
using owned_memory = std::unique_ptr<void, decltype(&free)>;

inline owned_runner bind(const planned &job, const colorsched_runner_options &options) {
  return {runner_if_supported(job.plan, &options), colorsched_runner_destroy};
}

inline owned_runner bind_for_card(const planned &job, const colorsched_runner_options &options,
                                  int shared_bytes) {
  return {runner_for_card(job.plan, &options, shared_bytes), colorsched_runner_destroy};
}

#endif
