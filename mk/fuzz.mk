# make fuzz          runs each libFuzzer target for FUZZ_SECONDS, under ASan and UBSan;
#                    FUZZ_TARGETS='gmsh vtk' narrows it
# make fuzz-replay   a short run from the seeds alone, with a fixed random seed
#
# Both need clang-19, libclang-rt-19-dev and libomp-19-dev.

FUZZ_CC ?= clang-19
FUZZ_SECONDS ?= 120
FUZZ_TARGETS ?= $(notdir $(wildcard tests/fuzz/seeds/*))
FUZZ_BUILD := $(BUILD)/fuzz
# Instrumented loops cannot be vectorized, whatever their pragmas ask.
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link -Wno-pass-failed -DMAX_UNLISTED_ELEMENTS=1000
# Nothing here runs a plan, and the kernels would take most of the time to build.
FUZZ_OBJECTS := $(FILES_OBJECTS) $(call objects,$(addprefix src/host/backend/,allocator.c cpu.c locate.c) \
  tests/fuzz/no_device.c \
  $(wildcard $(foreach job,sets plan color partition graph quick tiling parallel \
  support,src/host/$(job)/*.c)))
TIDY_FLAGS += -DFUZZ_TARGET='"ws"'

.PHONY: fuzz fuzz-replay fuzzers
fuzzers:
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=$(FUZZ_CC) CUDA=0 SANITIZE=1 \
	  CFLAGS='$(FUZZ_CFLAGS)' $(addprefix $(FUZZ_BUILD)/fuzzers/,$(FUZZ_TARGETS))

fuzz: fuzzers
	@for name in $(FUZZ_TARGETS); do \
	  tests/fuzz/run.sh $(FUZZ_BUILD)/fuzzers/$$name -max_total_time=$(FUZZ_SECONDS) || exit; done

fuzz-replay: fuzzers
	@rm -rf $(FUZZ_BUILD)/fuzzers/*.work
	@for name in $(FUZZ_TARGETS); do \
	  tests/fuzz/run.sh $(FUZZ_BUILD)/fuzzers/$$name -seed=1 -runs=2000 || exit; done

LINK_FUZZER = mkdir -p $(@D) && $(CC) $(INCLUDES) -Itests $(ALL_CFLAGS) -fsanitize=fuzzer \
  -DFUZZ_TARGET='"$(@F)"' -o $@ $(filter %.c %.o,$^) $(LIB_LIBS) $(FILES_LIBS)

$(BUILD)/fuzzers/plan: tests/fuzz/plan_file.c tests/fuzz/fuzz.h $(FUZZ_OBJECTS)
	$(LINK_FUZZER)

$(BUILD)/fuzzers/%: tests/fuzz/readers.c tests/fuzz/fuzz.h $(FUZZ_OBJECTS)
	$(LINK_FUZZER)
