# make test-clients [ONLY='suite/name*']: other people's programs, from PyPI and conda-forge, under capture, record and replay.
# make test-triton [ONLY=words]: its last part, which is gputrace.triton and PyTorch's tensors.

.PHONY: test-clients test-triton

REAL := build/real

$(BUILD)/tests/real: $(call objects,$(wildcard tests/real/*.c) $(addprefix tests/support/,shell.c skips.c spirv.c)) $(INTERNAL)
	$(call link,$(call package_libs,criterion,-lcriterion))

# ncnn asks for OpenCV and more, which only its examples need.
$(REAL)/venv/ready: tests/real/requirements.txt
	python3 -m venv $(@D) && $(@D)/bin/pip install -q -r $< && $(@D)/bin/pip install -q --no-deps ncnn && touch $@

# Without micromamba these are not made, and the tests that need them say so.
from_conda_forge = @! command -v micromamba >/dev/null || \
    { micromamba create -q -y -p '$(abspath $(@D))' -c conda-forge $(1) && touch $@; }

$(REAL)/llama/ready:
	$(call from_conda_forge,llama.cpp spirv-tools)

$(REAL)/ffmpeg/ready:
	$(call from_conda_forge,'ffmpeg>=9')

test-clients:
	@scripts/install-packages.sh build run test clients
	@$(MAKE) --no-print-directory -j$(JOBS) all $(BUILD)/tests/real $(NO_SURVIVORS) $(REAL)/venv/ready
	@$(MAKE) --no-print-directory -j1 $(MESA)/ready $(REAL)/llama/ready $(REAL)/ffmpeg/ready
	@$(call test_environment,$(BUILD)) REAL='$(abspath $(REAL))' MESA='$(abspath $(MESA))' PYTHONDONTWRITEBYTECODE=1 \
	    $(NO_SURVIVORS) $(BUILD)/tests/real -j1 $(if $(ONLY),--filter '$(ONLY)')
	@$(if $(ONLY),,$(MAKE) --no-print-directory test-triton)

test-triton: all $(REAL)/venv/ready
	@$(REAL)/venv/bin/pip install -q --force-reinstall --no-deps .
	@$(call test_environment,$(BUILD)) PYTHONDONTWRITEBYTECODE=1 $(REAL)/venv/bin/pytest \
	    -q -rs -p no:cacheprovider tests/real/test_triton.py $(if $(ONLY),-k '$(ONLY)')
