# make test            builds and runs every test
# make test-programs   only builds them
# make test-gpu        on a GPU: its tests and examples, also under compute-sanitizer
#
# Each tests/NAME_test.c, .cpp or .cu is a Check suite in a program of its own, with access to the
# library's internals. Suites in tests/gpu/ need a GPU, and say that they were skipped without one.
#
# In a build by CUDA 12.1, racecheck reports count_pieces. That compiler widens a load past its
# array, and does not use the rest.

TEST_SUPPORT := $(call objects,$(filter-out %main.c,$(wildcard tests/support/*.c))) $(FILES_OBJECTS)
suite_programs = $(patsubst %,$(BUILD)/%,$(basename $1))
CPU_SUITES := $(call suite_programs,$(wildcard tests/*_test.c))
CPP_SUITES := $(call suite_programs,$(wildcard tests/*_test.cpp))
NVCC_SUITES := $(call suite_programs,$(wildcard tests/*_test.cu))
GPU_SUITES := $(call suite_programs,$(wildcard tests/gpu/*_test.cu))
ifeq ($(METIS),0)
  CPU_SUITES := $(filter-out %/metis_test,$(CPU_SUITES))
  TEST_SKIPPED += $(BUILD)/tests/metis_test
endif
TEST_PROGRAMS += $(CPU_SUITES) $(CPP_SUITES)
TEST_SCRIPTS += $(wildcard tests/*_test.sh)
ifeq ($(CUDA),1)
  TEST_PROGRAMS += $(NVCC_SUITES) $(GPU_SUITES)
else
  TEST_SKIPPED += $(NVCC_SUITES) $(GPU_SUITES)
endif

$(BUILD)/obj/tests/%: INCLUDES += -Itests
$(CPU_SUITES) $(CPP_SUITES) $(NVCC_SUITES) $(GPU_SUITES): LDLIBS += $(shell pkg-config --libs check)
$(CPP_SUITES) $(NVCC_SUITES) $(GPU_SUITES): LDLIBS += -lstdc++
$(BUILD)/obj/tests/gpu/bounded_test.cu.o: ALL_NVCCFLAGS += --use_fast_math
$(BUILD)/tests/allocation_test: LDLIBS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free
$(BUILD)/tests/metis_test: LDLIBS += -Wl,--wrap=METIS_PartGraphKway,--wrap=METIS_SetDefaultOptions

$(CPU_SUITES): $(BUILD)/%: $(call objects,%.c tests/support/main.c) $(TEST_SUPPORT) $(LIB_OBJECTS)
	$(LINK)

$(CPP_SUITES): $(BUILD)/%: $(call objects,%.cpp tests/support/main.c) $(TEST_SUPPORT) $(LIB_OBJECTS)
	$(LINK)

$(NVCC_SUITES): $(BUILD)/%: $(call objects,%.cu tests/support/main.c) $(TEST_SUPPORT) $(LIB_OBJECTS)
	$(LINK)

$(GPU_SUITES): $(BUILD)/%: $(call objects,%.cu tests/gpu/main.c) $(TEST_SUPPORT) $(LIB_OBJECTS)
	$(LINK)

.PHONY: test test-programs
test-programs: all $(TEST_PROGRAMS)

test: test-programs
	@BUILD=$(BUILD) CUDA=$(CUDA) NVCC=$(NVCC) METIS=$(METIS) SANITIZE=$(SANITIZE) SKIPPED='$(TEST_SKIPPED)' \
	  tests/run.sh $(TEST_PROGRAMS) $(TEST_SCRIPTS)

.PHONY: test-gpu
test-gpu: $(GPU_SUITES) $(CUDA_EXAMPLE_PROGRAMS) | all
	tests/gpu/check.sh $^
	BUILD=$(BUILD) tests/cli_gpu_test.sh
