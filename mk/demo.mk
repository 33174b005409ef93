# make demo   plans, verifies and runs a scatter on a small mesh, on the GPU if there is one

DEMO_MESH ?= datasets/holes-small.msh

.PHONY: demo
demo: $(BUILD)/colorsched
	$(BUILD)/colorsched plan $(DEMO_MESH) --method grow
	$(BUILD)/colorsched verify $(DEMO_MESH)
	$(BUILD)/colorsched run $(DEMO_MESH) -o $(BUILD)/demo-sums.csv
