# make mpi     libcolorsched_mpi, its test and its examples, if MPICC is found (MPI=0 leaves it out)
# make petsc   the PETSc example, if pkg-config knows petsc too (PETSC=0 leaves it out)

MPICC ?= mpicc
MPI ?= $(if $(shell command -v $(MPICC)),1,0)
PETSC ?= $(if $(filter 1,$(MPI)),$(if $(shell pkg-config --exists petsc && echo found),1,0),0)

MPI_OBJECTS := $(call objects,$(wildcard bindings/mpi/src/*.c))
MPI_STATIC_LIB := $(BUILD)/libcolorsched_mpi.a
MPI_SHARED_LIB := $(BUILD)/libcolorsched_mpi.so
MPI_PROGRAMS := $(addprefix $(BUILD)/bindings/mpi_,test example poisson)
PETSC_EXAMPLE := $(BUILD)/bindings/petsc_poisson
system_includes = $(patsubst -I%,-isystem %,$(filter -I%,$1))
skip_tidy = sh -c 'echo "SKIPPED $$1: no $1"'

.PHONY: mpi petsc install-mpi uninstall-mpi
ifeq ($(MPI),1)
  # The wrapper's flags with our own compiler. Open MPI and MPICH both answer -show.
  MPI_COMMAND := $(shell $(MPICC) -show)
  MPI_INCLUDES := -Ibindings/mpi $(call system_includes,$(MPI_COMMAND))
  MPI_LIBS := $(filter -L% -l% -Wl%,$(MPI_COMMAND))
  TIDY_FLAGS += $(MPI_INCLUDES)
  TEST_SCRIPTS += bindings/mpi/tests/cpu.sh bindings/mpi/tests/cuda.sh
  all: $(MPI_STATIC_LIB) $(MPI_SHARED_LIB)
  test-programs examples: $(MPI_PROGRAMS)
  install: install-mpi
else
  TEST_SKIPPED += bindings/mpi/tests/cpu.sh bindings/mpi/tests/cuda.sh
  tidy/bindings/mpi/%: CLANG_TIDY = $(call skip_tidy,MPI)
endif

ifeq ($(PETSC),1)
  PETSC_INCLUDES := $(call system_includes,$(shell pkg-config --cflags petsc))
  TIDY_FLAGS += $(PETSC_INCLUDES)
  TEST_SCRIPTS += bindings/petsc/test.sh
  test-programs examples: $(PETSC_EXAMPLE)
else
  TEST_SKIPPED += bindings/petsc/test.sh
  tidy/bindings/petsc/%: CLANG_TIDY = $(call skip_tidy,PETSc)
endif

mpi: $(MPI_STATIC_LIB) $(MPI_SHARED_LIB) $(MPI_PROGRAMS)
petsc: $(PETSC_EXAMPLE)

$(BUILD)/obj/bindings/mpi/%: INCLUDES := -Iinclude $(MPI_INCLUDES)
$(BUILD)/obj/bindings/petsc/%: INCLUDES := -Iinclude $(MPI_INCLUDES) $(PETSC_INCLUDES)

$(MPI_STATIC_LIB): $(MPI_OBJECTS)
	$(LD) -r -o $(BUILD)/obj/colorsched_mpi.o $^
	$(OBJCOPY) --localize-hidden $(BUILD)/obj/colorsched_mpi.o
	rm -f $@ && $(AR) rcs $@ $(BUILD)/obj/colorsched_mpi.o

$(MPI_SHARED_LIB): $(MPI_OBJECTS) $(SHARED_LIB)
	$(CC) $(ALL_LDFLAGS) -shared -Wl,-soname,$(@F).$(MAJOR),-rpath,'$$ORIGIN' -o $@.$(VERSION) \
	  $(MPI_OBJECTS) -L$(BUILD) -lcolorsched $(MPI_LIBS)
	ln -sf $(@F).$(VERSION) $@.$(MAJOR)
	ln -sf $(@F).$(MAJOR) $@

$(BUILD)/bindings/mpi_test: $(call objects,$(wildcard bindings/mpi/tests/*.c))
$(BUILD)/bindings/mpi_test: LDLIBS += -Wl,--wrap=malloc,--wrap=calloc
$(BUILD)/bindings/mpi_example: $(call objects,bindings/mpi/example.c)
$(BUILD)/bindings/mpi_poisson: $(call objects,bindings/mpi/poisson.c)
$(PETSC_EXAMPLE): $(call objects,bindings/petsc/poisson.c)
$(PETSC_EXAMPLE): LDLIBS += $(shell pkg-config --libs petsc)
$(MPI_PROGRAMS) $(PETSC_EXAMPLE): $(call objects,$(EXAMPLE_SUPPORT)) $(MPI_STATIC_LIB) $(STATIC_LIB)
	mkdir -p $(@D) && $(CC) $(ALL_LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LDLIBS) \
	  $(MPI_LIBS) $(LIB_LIBS)

install-mpi: $(MPI_STATIC_LIB) $(MPI_SHARED_LIB)
	$(INSTALL) -D -m 644 -t $(call staged,$(includedir)) bindings/mpi/colorsched_mpi.h
	$(INSTALL) -D -m 644 -t $(call staged,$(libdir)) $(MPI_STATIC_LIB)
	$(INSTALL) -m 755 -t $(call staged,$(libdir)) $(MPI_SHARED_LIB).$(VERSION)
	cp -P $(MPI_SHARED_LIB) $(MPI_SHARED_LIB).$(MAJOR) $(call staged,$(libdir))
	$(call install_template,colorsched-mpi.pc,$(libdir)/pkgconfig)

uninstall: uninstall-mpi
uninstall-mpi:
	rm -f $(call staged,$(includedir)/colorsched_mpi.h) \
	  $(call staged,$(libdir)/pkgconfig/colorsched-mpi.pc) \
	  $(foreach ending,a so so.$(MAJOR) so.$(VERSION),\
	  $(call staged,$(libdir)/libcolorsched_mpi.$(ending)))
