# make lint     clang-format and clang-tidy; FILES='a.c b.h' narrows it
# make format   rewrites the same files

FILES ?= $(shell find include src tools tests examples bindings -name '*.[ch]' -o -name '*.cu' \
  -o -name '*.cuh' 2>/dev/null)
CLANG_FORMAT ?= clang-format-19
CLANG_TIDY ?= clang-tidy-19
TIDY_FLAGS += -Iinclude -Isrc/host -Itests
TIDY_C := $(addprefix tidy/,$(filter %.c,$(FILES)))

.PHONY: lint format check-format $(TIDY_C)
lint: check-format $(TIDY_C)

format:
	$(CLANG_FORMAT) -i $(FILES)

check-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(FILES)

$(TIDY_C): tidy/%:
	@$(CLANG_TIDY) --quiet $* -- $(C_DIALECT) $(TIDY_FLAGS) -fno-caret-diagnostics
