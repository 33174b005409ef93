// How a call with no plan fails where it may not wait.
#ifndef COLORSCHED_DEVICE_BAD_INDEX_CUH
#define COLORSCHED_DEVICE_BAD_INDEX_CUH

#include "colorsched/detail/assertion.cuh"
#include "sets/indices.h"

namespace colorsched::detail {

__device__ inline void assert_on_entry(const colorsched_sets &sets, uint32_t entry) {
  fail_assertion(BAD_INDEX_WORDS, entry / static_cast<uint32_t>(sets.arity),
                 static_cast<long long>(index_of_entry(&sets, entry)),
                 static_cast<long long>(sets.n_rows));
}

} // namespace colorsched::detail

#endif
