# The colorsched command, which `make` builds, and a copy with faults for its tests to catch.

CLI := $(BUILD)/colorsched
CLI_OBJECTS := $(call objects,$(wildcard tools/cli/*.c))
FAULTY_CLI := $(BUILD)/tests/colorsched-faulty

all: $(CLI)
test-programs: $(FAULTY_CLI)

$(CLI) $(FAULTY_CLI): LDLIBS += -ljansson
$(FAULTY_CLI): LDLIBS += $(addprefix -Xlinker --wrap=colorsched_,scatter for_each file_write)

$(CLI): $(CLI_OBJECTS) $(STATIC_LIB) $(FILES_STATIC_LIB)
	$(LINK)

$(FAULTY_CLI): $(CLI_OBJECTS) $(call objects,tests/cli/faults.c) $(LIB_OBJECTS) $(FILES_OBJECTS)
	$(LINK)
