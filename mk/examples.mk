# make examples   examples/NAME/cpu.c becomes $(BUILD)/examples/NAME_cpu, and so on; all are tests
#
# The Kokkos example needs Debian's libtrilinos-kokkos-dev, or KOKKOS_INCLUDE and KOKKOS_LIBS.
# The MFEM example needs MFEM under MFEM_DIR; it looks in a conda environment and in /usr/local.

KOKKOS_INCLUDE ?= /usr/include/trilinos
KOKKOS_LIBS ?= -ltrilinos_kokkoscore
MFEM_DIR ?= $(patsubst %/include/mfem.hpp,%,\
  $(firstword $(wildcard $(addsuffix /include/mfem.hpp,$(CONDA_PREFIX) /usr/local /usr))))
MFEM_LIBS ?= $(MFEM_DIR)/lib/libmfem.so -Wl,-rpath,$(MFEM_DIR)/lib

example_program = $(BUILD)/examples/$(subst /,_,$(basename $(1:examples/%=%)))
EXAMPLE_SUPPORT := $(wildcard examples/support/*.c)
CPU_EXAMPLES := $(filter-out $(EXAMPLE_SUPPORT),$(wildcard examples/*/*.c examples/*/*.cpp))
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
EXAMPLES := $(foreach source,$(CPU_EXAMPLES),$(call example_program,$(source)))
CUDA_EXAMPLE_PROGRAMS := $(foreach source,$(CUDA_EXAMPLES),$(call example_program,$(source)))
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

$(EXAMPLES): $(call objects,$(EXAMPLE_SUPPORT)) $(STATIC_LIB)
	mkdir -p $(@D) && $(CC) $(ALL_LDFLAGS) -o $@ $(filter %.o,$^) $(STATIC_LIB) $(LDLIBS) $(LIB_LIBS)

# Some examples compare the GPU's bits with those of a loop on the host.
$(BUILD)/obj/examples/assembly/%: private CXX_DIALECT += -ffp-contract=off
$(BUILD)/obj/examples/%.cu.o: private ALL_NVCCFLAGS += --fmad=false -Xcompiler=-ffp-contract=off
$(foreach source,$(filter %.cpp %.cu,$(CPU_EXAMPLES) $(CUDA_EXAMPLES)),\
  $(call example_program,$(source))): LDLIBS += -lstdc++
$(BUILD)/obj/examples/kokkos/% tidy/examples/kokkos/%: private CXX_DIALECT += -isystem $(KOKKOS_INCLUDE)
$(BUILD)/examples/kokkos_main: LDLIBS += $(KOKKOS_LIBS)
$(BUILD)/obj/examples/mfem/% tidy/examples/mfem/%: private CXX_DIALECT += \
  $(addprefix -isystem ,$(filter-out /usr/include,$(MFEM_DIR)/include))
$(BUILD)/examples/mfem_main: LDLIBS += $(MFEM_LIBS)
$(BUILD)/examples/poisson_gpu: LDLIBS += -lcusparse -Wl,-rpath,$(CUDA_LIBDIR)
