# make test [ONLY='suite/name*'] [SANITIZE=address,undefined] ; make test-drivers [DRIVERS=mesa] ; make lint ; make fuzz

.PHONY: test run-tests test-python test-threads test-drivers lint fuzz

include tests/mocks/mocks.mk

TEST_SOURCES := $(wildcard $(addprefix tests/,$(addsuffix /*.c,support trace gpu cli tui project)))
TEST_RUNNER  := $(BUILD)/tests/run
NO_SURVIVORS := $(BUILD)/tests/no_survivors
CLIENT       := $(BUILD)/tests/client $(MOCKS)

$(BUILD)/tests/client: $(call objects,$(wildcard tests/client/*.c))
	$(call link,-lvulkan)

# Wrapping the allocator lets tests/trace/allocation.c make the Nth call fail.
$(TEST_RUNNER): $(call objects,$(TEST_SOURCES) tui/core/keys.c tests/fuzz/targets.c tests/fuzz/step_target.c) $(INTERNAL)
	$(call link,$(call package_libs,criterion vterm,-lcriterion -lvterm) -Wl$(comma)--wrap=calloc$(comma)--wrap=realloc)

$(NO_SURVIVORS): $(call objects,tests/drivers/no_survivors.c) $(INTERNAL)
	$(call link)

ifneq ($(SANITIZE),)
$(PROGRAMS) $(TEST_RUNNER) $(BUILD)/tests/client: $(call objects,tests/sanitizer/drivers.c)
endif

# $(1) is the build whose programs are tested. Two workers and more make the parallel paths run on any machine.
test_environment = ROOT='$(CURDIR)' BUILD='$(abspath $(1))' PATH='$(abspath $(1))/bin:$(abspath $(1))/tests':"$$PATH" LC_ALL=C.UTF-8 \
    GPUTRACE_VALIDATE=1 GPUTRACE_THREADS=3 NO_COLOR= SANITIZE='$(SANITIZE)'

test:
	@scripts/install-packages.sh build run test
	@$(MAKE) --no-print-directory -j$(JOBS) all $(TEST_RUNNER) $(CLIENT) $(NO_SURVIVORS)
	@$(MAKE) --no-print-directory run-tests $(if $(ONLY),,test-python)

run-tests: all $(TEST_RUNNER) $(CLIENT) $(NO_SURVIVORS)
	@$(call test_environment,$(BUILD)) $(NO_SURVIVORS) $(TEST_RUNNER) -j$(JOBS) $(if $(ONLY),--filter '$(ONLY)')

TEST_VENV := build/test-venv

$(TEST_VENV)/ready: tests/python/requirements.txt
	python3 -m venv $(@D) && $(@D)/bin/pip install -q -r $< && touch $@

# What needs NumPy or a browser. Python cannot load a library that was built with a sanitizer.
test-python: all $(NO_SURVIVORS) $(TEST_VENV)/ready
	$(if $(SANITIZE),,@$(TEST_VENV)/bin/pip install -q --force-reinstall --no-deps .)
	@$(call test_environment,$(BUILD)) PYTHONDONTWRITEBYTECODE=1 $(NO_SURVIVORS) $(TEST_VENV)/bin/pytest \
	    -q -rs -p no:cacheprovider tests/python $(if $(ONLY),-k '$(ONLY)')

# Criterion does not start under ThreadSanitizer, so the ordinary runner drives programs that were built with it.
test-threads: $(TEST_RUNNER)
	@$(MAKE) --no-print-directory SANITIZE=thread all build/thread/tests/client
	@$(call test_environment,build/thread) $(TEST_RUNNER) -j$(JOBS) --filter '*parallel*/*'

DRIVERS ?= mesa swiftshader discrete radv
MESA    ?= build/drivers/mesa

# The validation layer's manifest names its library without a folder, which would find the system's older one.
$(MESA)/ready:
	@! command -v micromamba >/dev/null || { micromamba create -q -y -p '$(abspath $(@D))' -c conda-forge \
	    mesa-lavapipe vulkan-validation-layers libvulkan-loader libvulkan-headers shaderc spirv-tools && \
	    sed -i 's|"libVkLayer_|"$(abspath $(@D))/lib/libVkLayer_|' $(@D)/share/vulkan/explicit_layer.d/*.json && touch $@; }

$(BUILD)/tests/compile: $(call objects,tests/drivers/radv.c $(addprefix tests/support/,shell.c skips.c)) $(INTERNAL)
	$(call link,$(call package_libs,criterion,-lcriterion))

test-drivers:
	@scripts/install-packages.sh build run test
	@$(MAKE) --no-print-directory -j$(JOBS) all $(TEST_RUNNER) $(CLIENT) $(NO_SURVIVORS) $(BUILD)/tests/compile \
	    $(if $(filter mesa discrete,$(DRIVERS)),$(MESA)/ready)
	@$(call test_environment,$(BUILD)) JOBS=$(JOBS) ONLY='$(ONLY)' MESA='$(abspath $(MESA))' tests/drivers/run.sh $(DRIVERS)

lint:
	@scripts/install-packages.sh build test lint
	@LANGUAGE_FLAGS='$(LANGUAGE)' JOBS=$(JOBS) scripts/lint.sh

FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= saved raw metal npy npz safetensors log tools csv json pattern manifest tags filter source spirv steps profile sass
FUZZ_COMMON  := $(call objects,tests/fuzz/no_checksum.c) $(INTERNAL)

$(BUILD)/fuzzer: $(call objects,tests/fuzz/main.c tests/fuzz/targets.c tests/fuzz/step_target.c) $(FUZZ_COMMON)
	$(call link,-fsanitize=fuzzer)

$(BUILD)/bin/unchecked: $(call objects,$(CLI_SOURCES)) $(FUZZ_COMMON)
	$(call link)

fuzz:
	@scripts/install-packages.sh build run test fuzz
	@$(MAKE) --no-print-directory -j$(JOBS) CC=clang SANITIZE=address,undefined,fuzzer-no-link BUILD=build/fuzz \
	    build/fuzz/fuzzer build/fuzz/bin/unchecked build/fuzz/bin/gputrace
	@printf '%s\n' $(FUZZ_TARGETS) | xargs -n 1 -P $(JOBS) tests/fuzz/run.sh build/fuzz $(FUZZ_SECONDS)
