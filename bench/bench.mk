# make bench [ROWS=2048]: see docs/benchmarks.md. Each row of the grid has 49,152 entries.

.PHONY: bench

ROWS ?= 2048

$(BUILD)/bench/%: $(BUILD)/obj/bench/%.o $(INTERNAL)
	$(call link)

.SECONDARY: $(call objects,$(wildcard bench/*.c))

build/bench/python:
	python3 -m venv build/bench/venv
	build/bench/venv/bin/pip install -q duckdb polars numpy pyarrow
	touch $@

bench:
	@scripts/install-packages.sh build run bench
	@$(MAKE) --no-print-directory -j$(JOBS) all $(BUILD)/bench/generate $(BUILD)/bench/kernel $(CLIENT) \
	    build/bench/python
	@$(MAKE) --no-print-directory $(MESA)/ready
	@$(BUILD)/bench/kernel
	@python3 -B bench/watches.py $(BUILD) $(MESA) $(REAL)
	@python3 -B bench/printf.py $(BUILD) $(MESA)
	@python3 -B bench/capture.py $(BUILD)
	@python3 -B bench/programs.py $(BUILD)
	@python3 -B bench/replay.py $(BUILD)
	@python3 -B bench/steps.py $(BUILD)
	@python3 -B bench/memory.py $(BUILD)
	@python3 -B bench/logs.py $(BUILD)
	@build/bench/venv/bin/pip install -q --force-reinstall --no-deps .
	@PYTHONDONTWRITEBYTECODE=1 build/bench/venv/bin/python bench/files.py $(BUILD)
	@PYTHONDONTWRITEBYTECODE=1 build/bench/venv/bin/python bench/main.py $(BUILD) $(ROWS)
