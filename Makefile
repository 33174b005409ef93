# make            the libraries and the command, with CUDA if nvcc is found (CUDA=0 leaves it out)
# make METIS=0    the same without METIS; the method `metis` is then refused
# make test       the tests; SANITIZE=1 builds them with ASan and UBSan
# Each file in mk/ adds one job and lists its targets at the top.
#
# CUDA_ARCHS=all is 70 (75 from CUDA 13 on), 80, 90 and, from CUDA 12.8 on, 100 and 120.
# CUDA 12.1 is the oldest that serves, since the assembler of 12.0 crashes on the back end.

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
CUDA ?= $(if $(NVCC),1,0)
METIS ?= 1
OBJCOPY ?= objcopy

version_part = $(shell awk '$$2 == "COLORSCHED_VERSION_$1" { print $$3 }' include/colorsched/common.h)
MAJOR := $(call version_part,MAJOR)
VERSION := $(MAJOR).$(call version_part,MINOR).$(call version_part,PATCH)

WARNINGS := -Wall -Wextra -Wshadow $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
INCLUDES := -Iinclude -Isrc/host
include mk/flags.txt
C_DIALECT := -std=c$(C_STANDARD) -fopenmp
CXX_DIALECT := -std=c++$(CXX_STANDARD) -fopenmp
ALL_CFLAGS = $(C_DIALECT) $(WARNINGS) -Wpedantic -Wstrict-prototypes $(SANITIZERS) \
  $(if $(SANITIZE),-DCHECK_INVARIANTS) $(CPPFLAGS) $(CFLAGS) $(REQUIRED_C)
ALL_LDFLAGS = $(SANITIZERS) $(LDFLAGS)
LIB_LIBS := -lm -fopenmp -pthread
FILES_LIBS := -lexpat -lz -llz4 -llzma -lb64 -lm -pthread
sources_for = $(wildcard $(shell awk '$$1 == "$1" { print $$2 }' src/sources.txt))
LIB_SOURCES := $(call sources_for,all)

ifeq ($(METIS),0)
  C_DIALECT += -DWITHOUT_METIS
else
  LIB_LIBS := -lmetis $(LIB_LIBS)
endif

ifeq ($(CUDA),1)
  # Only nvcc knows its toolkit: the command may be a wrapper, and the environment's CUDA_HOME may
  # name another. Debian's tells none, since it lies in /usr. Conda's has no lib64.
  CUDA_HOME := $(abspath $(or $(shell $(NVCC) --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^.. TOP=//p'),/usr))
  CUDA_LIBDIR := $(CUDA_HOME)/$(if $(wildcard $(CUDA_HOME)/lib64/libcudart_static.a),lib64,lib)
  # Each architecture takes a minute, so only what is to travel gets them all. With no card at hand
  # it is the oldest, whose PTX runs on any.
  KNOWN_ARCHS := $(shell $(NVCC) --list-gpu-arch | sed 's/compute_//' | sort -n)
  ALL_ARCHS := $(firstword $(filter 70 75,$(KNOWN_ARCHS))) $(filter 80 90 100 120,$(KNOWN_ARCHS))
  CARDS := $(subst .,,$(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null))
  CUDA_ARCHS ?= $(if $(filter install% %wheel,$(MAKECMDGOALS)),all,\
    $(or $(filter $(CARDS),$(KNOWN_ARCHS)),$(firstword $(ALL_ARCHS))))
  # Machine code for each, and PTX for newer cards. No kernel uses anything past sm_90, and PTX of
  # sm_120 would leave out sm_110.
  ARCHS := $(patsubst all,$(ALL_ARCHS),$(CUDA_ARCHS))
  GENCODE := $(foreach a,$(ARCHS),-gencode=arch=compute_$a,code=sm_$a) \
    $(foreach a,$(or $(filter 90,$(ARCHS)),$(lastword $(ARCHS))),-gencode=arch=compute_$a,code=compute_$a)
  NVCCFLAGS ?= -O3 -lineinfo
  ALL_NVCCFLAGS = -std=c++$(CXX_STANDARD) $(GENCODE) -Wno-deprecated-gpu-targets \
    $(if $(WERROR),-Werror=all-warnings) \
    $(addprefix -Xcompiler=,$(WARNINGS) -fopenmp) $(NVCCFLAGS) $(REQUIRED_CUDA)
  DEVICE_FLAGS := $(REQUIRED_DEVICE) $(REQUIRED_DEVICE_GCC)
  # First, since they take longest.
  LIB_SOURCES := $(call sources_for,cuda) $(LIB_SOURCES)
  LIB_LIBS += -L$(CUDA_LIBDIR) -lcudart_static -ldl -lrt
else
  LIB_SOURCES += $(call sources_for,no-cuda)
endif

objects = $(patsubst %,$(BUILD)/obj/%.o,$1)
LIB_OBJECTS := $(call objects,$(LIB_SOURCES))
STATIC_LIB := $(BUILD)/libcolorsched.a
SHARED_LIB := $(BUILD)/libcolorsched.so
# The readers are a library of their own, so that the core needs none of FILES_LIBS.
FILES_OBJECTS := $(call objects,$(call sources_for,files))
FILES_STATIC_LIB := $(BUILD)/libcolorsched_files.a
FILES_SHARED_LIB := $(BUILD)/libcolorsched_files.so
LINK = mkdir -p $(@D) && $(CC) $(ALL_LDFLAGS) -o $@ $(filter %.o %.a,$^) $(LDLIBS) $(LIB_LIBS) \
  $(FILES_LIBS)

.PHONY: all clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:
all: $(STATIC_LIB) $(SHARED_LIB) $(FILES_STATIC_LIB) $(FILES_SHARED_LIB)

# Rebuilds everything when the options change, such as CUDA=0 after a CUDA build.
SETTINGS := $(CC) $(ALL_CFLAGS) $(CUDA) $(ALL_NVCCFLAGS) $(DEVICE_FLAGS)
$(BUILD)/settings: FORCE
	@mkdir -p $(@D); echo '$(SETTINGS)' | cmp -s - $@ || echo '$(SETTINGS)' > $@

$(BUILD)/obj/%.c.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILER_LAUNCHER) $(CC) $(INCLUDES) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.cpp.o: %.cpp $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILER_LAUNCHER) $(CXX) $(INCLUDES) $(CXX_DIALECT) $(WARNINGS) $(SANITIZERS) \
	  $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.cu.o: %.cu $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILER_LAUNCHER) $(NVCC) $(INCLUDES) $(ALL_NVCCFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/src/device/%: ALL_NVCCFLAGS += $(DEVICE_FLAGS)
$(BUILD)/obj/tools/% $(BUILD)/obj/examples/%: INCLUDES := -Iinclude

$(STATIC_LIB) $(SHARED_LIB): $(LIB_OBJECTS)
$(FILES_STATIC_LIB) $(FILES_SHARED_LIB): $(FILES_OBJECTS)
$(FILES_SHARED_LIB): private LIB_LIBS := $(FILES_LIBS)

# One object with its internal names made local, so that they cannot clash with the caller's.
$(STATIC_LIB) $(FILES_STATIC_LIB): private JOINED = $(BUILD)/obj/$(@F:lib%.a=%.o)
$(STATIC_LIB) $(FILES_STATIC_LIB): src/sources.txt
	$(LD) -r --force-group-allocation -o $(JOINED) $(filter %.o,$^)
	$(OBJCOPY) --wildcard --keep-global-symbol='colorsched_*' $(JOINED)
	rm -f $@ && $(AR) rcs $@ $(JOINED)

$(SHARED_LIB) $(FILES_SHARED_LIB): src/sources.txt src/exports.map
	$(CC) $(ALL_LDFLAGS) -shared -Wl,-soname,$(@F).$(MAJOR),--version-script=src/exports.map \
	  -o $@.$(VERSION) $(filter %.o,$^) $(LIB_LIBS)
	ln -sf $(@F).$(VERSION) $@.$(MAJOR)
	ln -sf $(@F).$(MAJOR) $@

clean:
	rm -rf $(BUILD)

# test.mk comes last: the others add to TEST_PROGRAMS, TEST_SCRIPTS and TEST_SKIPPED.
include $(filter-out mk/test.mk,$(wildcard mk/*.mk)) mk/test.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
