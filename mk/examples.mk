# make examples   examples/NAME/cpu.c becomes $(BUILD)/examples/NAME_cpu, and so on; all are tests
#
# Both compilers build each of EITHER_EXAMPLES: NAME/main.cpp becomes NAME_cpu and NAME_gpu.
# The Kokkos example needs Debian's libtrilinos-kokkos-dev, or KOKKOS_INCLUDE and KOKKOS_LIBS. For
# the GPU it needs a Kokkos with CUDA under KOKKOS_CUDA_DIR, built for one of CUDA_ARCHS.
# The MFEM example needs MFEM under MFEM_DIR. Both are sought in a conda environment and /usr/local.

KOKKOS_INCLUDE ?= /usr/include/trilinos
KOKKOS_LIBS ?= -ltrilinos_kokkoscore
KOKKOS_CUDA_DIR ?= $(patsubst %/include/KokkosCore_config.h,%,$(firstword $(shell \
  grep -ls '^.define KOKKOS_ENABLE_CUDA$$' $(addsuffix /include/KokkosCore_config.h,$(CONDA_PREFIX) /usr/local))))
KOKKOS_CUDA_LIBS ?= $(foreach lib,$(wildcard $(KOKKOS_CUDA_DIR)/lib $(KOKKOS_CUDA_DIR)/lib64),\
  -L$(lib) -Wl,-rpath,$(lib)) -lkokkoscore -L$(CUDA_LIBDIR)/stubs -Wl,--as-needed -lcuda -Wl,--no-as-needed
MFEM_DIR ?= $(patsubst %/include/mfem.hpp,%,\
  $(firstword $(wildcard $(addsuffix /include/mfem.hpp,$(CONDA_PREFIX) /usr/local /usr))))
MFEM_LIBS ?= $(MFEM_DIR)/lib/libmfem.so -Wl,-rpath,$(MFEM_DIR)/lib

example_program = $(BUILD)/examples/$(subst /,_,$(basename $(1:examples/%=%)))
either_program = $(patsubst %_main,%,$(call example_program,$1))_$2
EXAMPLE_SUPPORT := $(wildcard examples/support/*.c)
EITHER_EXAMPLES := $(wildcard $(patsubst %,examples/%/main.cpp,assembly high_order particles) \
  examples/runners/*.cpp)
CPU_EXAMPLES := $(filter-out $(EXAMPLE_SUPPORT) $(EITHER_EXAMPLES),\
  $(wildcard examples/*/*.c examples/*/*.cpp))
ifeq ($(wildcard $(KOKKOS_INCLUDE)/Kokkos_Core.hpp),)
  CPU_EXAMPLES := $(filter-out examples/kokkos/%,$(CPU_EXAMPLES))
  TEST_SKIPPED += $(BUILD)/examples/kokkos_main
  tidy/examples/kokkos/%: CLANG_TIDY = $(call skip_tidy,Kokkos)
endif
ifeq ($(MFEM_DIR),)
  CPU_EXAMPLES := $(filter-out examples/mfem/%,$(CPU_EXAMPLES))
  TEST_SKIPPED += $(BUILD)/examples/mfem_main
  tidy/examples/mfem/%: CLANG_TIDY = $(call skip_tidy,MFEM)
endif
CUDA_EXAMPLES := $(wildcard examples/*/*.cu)
CPP_AS_CUDA := $(EITHER_EXAMPLES)
ifeq ($(KOKKOS_CUDA_DIR),)
  TEST_SKIPPED += $(BUILD)/examples/kokkos_gpu
else
  CPP_AS_CUDA += examples/kokkos/main.cpp
endif
EITHER_PROGRAMS := $(foreach source,$(EITHER_EXAMPLES),$(call either_program,$(source),cpu))
EXAMPLES := $(foreach source,$(CPU_EXAMPLES),$(call example_program,$(source))) $(EITHER_PROGRAMS)
CUDA_EXAMPLE_PROGRAMS := $(foreach source,$(CUDA_EXAMPLES),$(call example_program,$(source))) \
  $(foreach source,$(CPP_AS_CUDA),$(call either_program,$(source),gpu))
ifeq ($(CUDA),1)
  EXAMPLES += $(CUDA_EXAMPLE_PROGRAMS)
else
  TEST_SKIPPED += $(CUDA_EXAMPLE_PROGRAMS)
endif
TEST_PROGRAMS += $(EXAMPLES)

.PHONY: examples
examples: $(EXAMPLES)

$(foreach source,$(CPU_EXAMPLES) $(CUDA_EXAMPLES),\
  $(eval $(call example_program,$(source)): $(call objects,$(source))))
$(foreach source,$(EITHER_EXAMPLES),\
  $(eval $(call either_program,$(source),cpu): $(call objects,$(source))))
$(foreach source,$(CPP_AS_CUDA),\
  $(eval $(call either_program,$(source),gpu): $(call objects,$(source).cu)))

$(call objects,$(CPP_AS_CUDA:=.cu)): $(BUILD)/obj/%.cu.o: % $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILER_LAUNCHER) $(NVCC) $(INCLUDES) $(ALL_NVCCFLAGS) -MMD -MP -x cu -c $< -o $@

$(EXAMPLES): $(call objects,$(EXAMPLE_SUPPORT)) $(STATIC_LIB)
	mkdir -p $(@D) && $(CC) $(ALL_LDFLAGS) -o $@ $(filter %.o,$^) $(STATIC_LIB) $(LDLIBS) $(LIB_LIBS)

# Some examples compare the GPU's bits with those of a loop on the host.
$(BUILD)/obj/examples/%.cpp.o: private CXX_DIALECT += -ffp-contract=off
$(BUILD)/obj/examples/%.cu.o: private ALL_NVCCFLAGS += --fmad=false -Xcompiler=-ffp-contract=off
$(foreach source,$(filter %.cpp,$(CPU_EXAMPLES)),$(call example_program,$(source))) \
  $(EITHER_PROGRAMS) $(CUDA_EXAMPLE_PROGRAMS): LDLIBS += -lstdc++
$(BUILD)/obj/examples/kokkos/% tidy/examples/kokkos/%: private CXX_DIALECT += -isystem $(KOKKOS_INCLUDE)
$(BUILD)/examples/kokkos_main: LDLIBS += $(KOKKOS_LIBS)
# Kokkos 5 needs C++20.
$(BUILD)/obj/examples/kokkos/%.cu.o: private CXX_STANDARD := $(if $(shell \
  grep -s '^.define KOKKOS_ENABLE_CXX2' $(KOKKOS_CUDA_DIR)/include/KokkosCore_config.h),20,$(CXX_STANDARD))
$(BUILD)/obj/examples/kokkos/%.cu.o: private INCLUDES += -isystem $(KOKKOS_CUDA_DIR)/include
$(BUILD)/obj/examples/kokkos/%.cu.o: private ALL_NVCCFLAGS += --expt-relaxed-constexpr
$(BUILD)/examples/kokkos_gpu: LDLIBS := $(KOKKOS_CUDA_LIBS) $(LDLIBS) -lstdc++
$(BUILD)/obj/examples/mfem/% tidy/examples/mfem/%: private CXX_DIALECT += \
  $(addprefix -isystem ,$(filter-out /usr/include,$(MFEM_DIR)/include))
$(BUILD)/examples/mfem_main: LDLIBS += $(MFEM_LIBS)
$(BUILD)/examples/poisson_gpu: LDLIBS += -lcusparse -Wl,-rpath,$(CUDA_LIBDIR)
