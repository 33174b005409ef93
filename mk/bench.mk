# make bench           builds and runs build/colorsched-bench; BENCH_ARGS passes it options and cases
# make bench-program   only builds it. It needs CUDA; ColPack is compared if it is installed.
# make chart           redraws the chart in the docs from docs/performance.jsonl

BENCH := $(BUILD)/colorsched-bench
BENCH_SOURCES := $(wildcard tools/bench/*.cpp tools/bench/*.cu) tools/meshes/meshes.c
COLPACK ?= $(wildcard /usr/include/ColPack)
CXX_DIALECT += $(if $(COLPACK),-DWITH_COLPACK)

$(BENCH): LDLIBS += -ljansson -lcusparse $(if $(COLPACK),-lColPack) -lstdc++ -Wl,-rpath,$(CUDA_LIBDIR)
$(BENCH): $(call objects,$(BENCH_SOURCES)) $(STATIC_LIB) $(FILES_STATIC_LIB)
	$(LINK)

.PHONY: bench bench-program
ifeq ($(CUDA),1)
bench-program: $(BENCH)
else
bench-program:
	@echo "The benchmark needs nvcc; 'colorsched bench FILE' times the CPU engines." >&2; false
endif

bench: bench-program datasets/large/tet1m.msh
	$(BENCH) $(BENCH_ARGS)

.PHONY: chart
chart: $(BUILD)/settings
	python3 tools/bench/chart.py < docs/performance.jsonl > $(BUILD)/performance.svg
	mv $(BUILD)/performance.svg docs/images/
