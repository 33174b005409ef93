# make fortran   the module, its tests and its examples, if FC is found (FORTRAN=0 leaves it out)

ifeq ($(origin FC),default)
  FC := gfortran
endif
FORTRAN ?= $(if $(shell command -v $(FC)),1,0)
FFLAGS ?= -O2 -g
FORTRAN_MODULES := $(BUILD)/obj/bindings/fortran
ALL_FFLAGS = -std=f2018 -fopenmp -ffp-contract=off -Wall -Wextra $(if $(WERROR),-Werror) \
  $(SANITIZERS) $(if $(SANITIZE),-fcheck=bounds) -fPIC -J$(FORTRAN_MODULES) $(FFLAGS)

# In the order in which they use each other.
FORTRAN_SOURCES := $(addprefix bindings/fortran/src/,types.f90 errors.f90 c.f90 plans.f90 \
  runners.f90 order_free.f90 reductions.f90 bounds.f90 matrices.f90 sets.f90 callbacks.f90 \
  views.f90 calls.f90 arrays.F90 colorsched.f90)
FORTRAN_C_OBJECTS := $(call objects,bindings/fortran/src/inline.c)
FORTRAN_LIB := $(BUILD)/libcolorsched_fortran.a
FORTRAN_PROGRAMS := $(addprefix $(BUILD)/bindings/,fortran_test fortran_order_free_test \
  fortran_matrix_test fortran_calls_test fortran_first explicit_dynamics)
FORTRAN_SCRIPTS := $(addprefix bindings/fortran/tests/,layout.sh slips.sh)
LAYOUT := $(BUILD)/bindings/layout

.PHONY: fortran install-fortran uninstall-fortran
ifeq ($(FORTRAN),1)
  TEST_PROGRAMS += $(FORTRAN_PROGRAMS)
  TEST_SCRIPTS += $(FORTRAN_SCRIPTS)
  all: $(FORTRAN_LIB)
  examples: $(BUILD)/bindings/explicit_dynamics
  test-programs: $(LAYOUT)_c $(LAYOUT)_fortran
  install: install-fortran
else
  TEST_SKIPPED += $(FORTRAN_PROGRAMS) $(FORTRAN_SCRIPTS)
endif

fortran: $(FORTRAN_LIB) $(FORTRAN_PROGRAMS) $(LAYOUT)_c $(LAYOUT)_fortran

# With temporaries on the stack, a run allocates nothing.
$(FORTRAN_LIB): $(wildcard bindings/fortran/src/*) $(FORTRAN_C_OBJECTS)
	mkdir -p $(FORTRAN_MODULES)
	for source in $(FORTRAN_SOURCES); do \
	  $(FC) $(ALL_FFLAGS) -fstack-arrays -c $$source -o $(FORTRAN_MODULES)/$${source##*/}.o || exit; \
	done
	rm -f $@ && $(AR) rcs $@ $(FORTRAN_C_OBJECTS) \
	  $(patsubst %,$(FORTRAN_MODULES)/%.o,$(notdir $(FORTRAN_SOURCES)))

$(LAYOUT).c $(LAYOUT).f90: bindings/fortran/tests/layout.awk $(wildcard include/colorsched/*.h)
	mkdir -p $(@D) && $(CC) -E -P -dD -include include/colorsched/bounded.h \
	  -include include/colorsched/calls.h include/colorsched/order_free.h | \
	  awk -v language=$(if $(filter %.c,$@),c,fortran) -f $< >$@

$(LAYOUT)_c: $(LAYOUT).c bindings/fortran/tests/layout.h
	$(CC) -Iinclude -Ibindings/fortran/tests $(ALL_CFLAGS) -o $@ $<

$(LAYOUT)_fortran: private ALL_FFLAGS += -Wno-unused-dummy-argument
$(LAYOUT)_fortran: $(LAYOUT).f90 bindings/fortran/tests/layout.inc
$(BUILD)/bindings/fortran_test: bindings/fortran/tests/module_test.f90
$(BUILD)/bindings/fortran_order_free_test: bindings/fortran/tests/order_free_test.f90
$(BUILD)/bindings/fortran_test $(BUILD)/bindings/fortran_order_free_test: \
  bindings/fortran/tests/checks.inc bindings/fortran/tests/replanning.inc
$(BUILD)/bindings/fortran_matrix_test: bindings/fortran/tests/matrix_test.f90 \
  bindings/fortran/tests/checks.inc
$(BUILD)/bindings/fortran_calls_test: bindings/fortran/tests/calls_test.f90 \
  bindings/fortran/tests/checks.inc
$(BUILD)/bindings/fortran_first: bindings/fortran/first.f90
$(BUILD)/bindings/explicit_dynamics: bindings/fortran/explicit_dynamics.f90
$(FORTRAN_PROGRAMS) $(LAYOUT)_fortran: $(FORTRAN_LIB) $(STATIC_LIB)
	mkdir -p $(@D) && $(FC) $(ALL_FFLAGS) -Ibindings/fortran/tests $(LDFLAGS) -o $@ \
	  $(filter %.f90,$^) $(FORTRAN_LIB) $(STATIC_LIB) $(LIB_LIBS)

# A module file suits one compiler and machine, so it goes with the libraries.
install-fortran: $(FORTRAN_LIB)
	$(INSTALL) -D -m 644 -t $(call staged,$(libdir)) $(FORTRAN_LIB)
	$(INSTALL) -D -m 644 -t $(call staged,$(libdir)/colorsched/fortran) \
	  $(FORTRAN_MODULES)/colorsched.mod
	$(call install_template,colorsched-fortran.pc,$(libdir)/pkgconfig)

uninstall: uninstall-fortran
uninstall-fortran:
	rm -f $(foreach file,libcolorsched_fortran.a colorsched/fortran/colorsched.mod \
	  pkgconfig/colorsched-fortran.pc,$(call staged,$(libdir)/$(file)))
	[ ! -d $(call staged,$(libdir)/colorsched) ] || \
	  find $(call staged,$(libdir)/colorsched) -type d -empty -delete
