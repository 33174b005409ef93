# make install     under PREFIX, staged in DESTDIR; a relative LIBDIR and the like start at PREFIX
# make uninstall   with the same variables
# make dist        a source tarball of the last commit, in $(BUILD)

PREFIX ?= /usr/local
BINDIR ?= bin
LIBDIR ?= lib
INCLUDEDIR ?= include
MANDIR ?= share/man
INSTALL ?= install

# Paths may hold spaces, so make's own functions for them will not do. Not every shell expands ~.
with_home = $(if $(filter ~/%,$(firstword $1)),$(patsubst ~/%,$(HOME)/%,$1),$1)
absolute = $(if $(filter /% ~/%,$(firstword $1/)),$(call with_home,$1),$2/$1)
prefix = $(call absolute,$(PREFIX),$(CURDIR))
bindir = $(call absolute,$(BINDIR),$(prefix))
libdir = $(call absolute,$(LIBDIR),$(prefix))
includedir = $(call absolute,$(INCLUDEDIR),$(prefix))
mandir = $(call absolute,$(MANDIR),$(prefix))
quoted = '$(subst ','\'',$1)'
staged = $(call quoted,$(call with_home,$(DESTDIR))$1)

HEADERS = $(patsubst include/%,%,$(shell find include -type f))
CMAKE_PACKAGE = $(libdir)/cmake/colorsched
LIBRARIES := libcolorsched libcolorsched_files
PC_FILES := colorsched.pc colorsched-core.pc colorsched-files.pc

# Plain -l flags where possible: nvcc rejects -fopenmp and -pthread.
OPENMP_LIB = $(if $(shell $(CC) -dumpspecs 2>/dev/null | grep -m1 gomp),-lgomp,-fopenmp)
plain_flags = $(subst -fopenmp,$(OPENMP_LIB),$(subst -pthread,-lpthread,$1))

space := $(subst ,, )
for_pkg_config = $(subst ',\',$(subst $(space),\$(space),$1))
substitute = -e $(call quoted,s|@$1@|$(subst |,\|,$(subst &,\&,$(subst \,\\,$2)))|)
define install_template
sed $(call substitute,VERSION,$(VERSION)) $(call substitute,MAJOR,$(MAJOR)) \
  $(call substitute,PRIVATE_LIBS,$(call plain_flags,$(LIB_LIBS))) \
  $(call substitute,FILES_LIBS,$(call plain_flags,$(FILES_LIBS))) \
  $(call substitute,PREFIX,$(call for_pkg_config,$(prefix))) \
  $(call substitute,LIBDIR,$(call for_pkg_config,$(libdir))) \
  $(call substitute,INCLUDEDIR,$(call for_pkg_config,$(includedir))) \
  $(call substitute,INCLUDE_FROM_LIB,$(shell realpath -m --relative-to=$(call staged,$(libdir)) \
    $(call staged,$(includedir)))) \
  packaging/$1.in | $(INSTALL) -D -m 644 /dev/stdin $(call staged,$2/$1)
endef

.PHONY: install uninstall dist
install: $(STATIC_LIB) $(SHARED_LIB) $(FILES_STATIC_LIB) $(FILES_SHARED_LIB) $(BUILD)/colorsched
	for header in $(HEADERS); do \
	  $(INSTALL) -D -m 644 include/$$header $(call staged,$(includedir))/$$header || exit; done
	$(INSTALL) -D -m 644 -t $(call staged,$(libdir)) $(LIBRARIES:%=$(BUILD)/%.a)
	$(INSTALL) -m 755 -t $(call staged,$(libdir)) $(LIBRARIES:%=$(BUILD)/%.so.$(VERSION))
	for name in $(LIBRARIES:%=%.so); do \
	  ln -sf $$name.$(VERSION) $(call staged,$(libdir))/$$name.$(MAJOR) && \
	  ln -sf $$name.$(MAJOR) $(call staged,$(libdir))/$$name || exit; done
	$(INSTALL) -D -m 755 -t $(call staged,$(bindir)) $(BUILD)/colorsched
	$(INSTALL) -D -m 644 -t $(call staged,$(mandir)/man1) docs/colorsched.1
	$(foreach file,$(PC_FILES),$(call install_template,$(file),$(libdir)/pkgconfig) &&) true
	$(call install_template,colorsched-config.cmake,$(CMAKE_PACKAGE))
	$(call install_template,colorsched-config-version.cmake,$(CMAKE_PACKAGE))

uninstall:
	rm -f $(foreach header,$(HEADERS),$(call staged,$(includedir)/$(header)))
	rm -f $(foreach ending,a so so.$(MAJOR) so.$(VERSION),\
	  $(foreach name,$(LIBRARIES),$(call staged,$(libdir)/$(name).$(ending))))
	rm -f $(call staged,$(bindir)/colorsched) $(call staged,$(mandir)/man1/colorsched.1) \
	  $(foreach file,$(PC_FILES),$(call staged,$(libdir)/pkgconfig/$(file))) \
	  $(foreach file,config config-version,$(call staged,$(CMAKE_PACKAGE)/colorsched-$(file).cmake))
	for folder in $(call staged,$(includedir)/colorsched) $(call staged,$(CMAKE_PACKAGE)); do \
	  [ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; done

dist:
	mkdir -p $(BUILD)
	git archive --prefix=colorsched-$(VERSION)/ -o $(BUILD)/colorsched-$(VERSION).tar.gz HEAD
