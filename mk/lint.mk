# make lint     clang-format and clang-tidy; FILES='a.c b.h' narrows it
# make format   rewrites the same files

FILES ?= $(shell find include src tools tests examples bindings -name '*.[ch]' -o -name '*.cu' \
  -o -name '*.cuh' -o -name '*.[ch]pp' 2>/dev/null)
CLANG_FORMAT ?= clang-format-19
CLANG_TIDY ?= clang-tidy-19
TIDY_FLAGS += -Iinclude -Isrc/host -Itests
TIDY_C := $(addprefix tidy/,$(filter %.c,$(FILES)))

TIDY_CPP := $(addprefix tidy/,$(filter %.cpp,$(FILES)))
TIDY_CUDA := $(if $(filter 1,$(CUDA)),$(addprefix tidy/,$(filter %.cu,$(FILES))))

.PHONY: lint format check-format $(TIDY_C) $(TIDY_CPP) $(TIDY_CUDA)
lint: check-format $(TIDY_C) $(TIDY_CPP) $(TIDY_CUDA)

format:
	$(CLANG_FORMAT) -i $(FILES)

check-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(FILES)

$(TIDY_C): tidy/%:
	@$(CLANG_TIDY) --quiet $* -- $(C_DIALECT) $(REQUIRED_C) $(TIDY_FLAGS) -fno-caret-diagnostics

$(TIDY_CPP): tidy/%:
	@$(CLANG_TIDY) --quiet $* -- $(CXX_DIALECT) $(TIDY_FLAGS) -fno-caret-diagnostics

# Clang's CUDA prelude includes a header that CUDA 13 no longer has, and needs nothing from it.
$(BUILD)/tidy/texture_fetch_functions.h:
	@mkdir -p $(@D) && touch $@

$(TIDY_CUDA): tidy/%: $(BUILD)/tidy/texture_fetch_functions.h
	@$(CLANG_TIDY) --quiet $* -- -x cuda --cuda-host-only --cuda-path=$(CUDA_HOME) \
	  -std=c++$(CXX_STANDARD) -Wno-unknown-cuda-version -idirafter $(BUILD)/tidy \
	  -isystem $(CUDA_HOME)/include/cccl $(TIDY_FLAGS) -fno-caret-diagnostics

# Clang lacks this intrinsic.
tidy/tools/bench/exclusive.cu: TIDY_FLAGS += -D__ldcg=__ldg
