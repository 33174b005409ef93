// colorsched for C++17 and CUDA C++: the one include.
//
// Start with a plan (colorsched/plan.hpp) or a matrix (colorsched/matrix.hpp).
// colorsched/arrays.hpp has the arrays that they take, and colorsched/views.hpp what element code
// is handed. Runners are the layer below (colorsched/runner.cuh and runner.hpp).
//
// Element code is compiled into your program. If the library's tables have changed since, a call
// fails with COLORSCHED_ERROR_RECOMPILE. All in namespace `detail` may change at any time.
#ifndef COLORSCHED_HPP
#define COLORSCHED_HPP

#include "colorsched.h"
#include "colorsched/matrix.hpp"
#include "colorsched/plan.hpp"

#endif
