# make datasets   datasets/large/{tet1m,tet8m,hex192}.msh, about 750 MB; tet1m needs gmsh
#
# Other programs link $(call objects,tools/meshes/meshes.c) to make the same meshes in memory.

GMSH ?= gmsh
MESHES := $(BUILD)/colorsched-meshes

all: $(MESHES)

$(MESHES): $(call objects,tools/meshes/main.c tools/meshes/meshes.c) $(STATIC_LIB) $(FILES_STATIC_LIB)
	$(LINK)

$(BUILD)/tests/meshes_test: $(call objects,tools/meshes/meshes.c)

.PHONY: datasets
datasets: $(addprefix datasets/large/,tet1m.msh tet8m.msh hex192.msh)

# One thread, since Gmsh's mesh depends on the thread count.
datasets/large/tet1m.msh: datasets/holes.geo
	mkdir -p $(@D) && $(GMSH) -3 -nt 1 -v 2 $< -format msh41 -bin -o $@

datasets/large/tet8m.msh: datasets/large/tet1m.msh | $(MESHES)
	$(MESHES) refine $< $@

datasets/large/hex192.msh: | $(MESHES)
	mkdir -p $(@D) && $(MESHES) grid 192 $@
