// colorsched.hpp, for a file that must be compiled as CUDA.
#ifndef COLORSCHED_CUH
#define COLORSCHED_CUH

#ifndef __CUDACC__
#error "colorsched.cuh needs a CUDA compiler; colorsched.hpp does not"
#endif

#include "colorsched.hpp"

#endif
