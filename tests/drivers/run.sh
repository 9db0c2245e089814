#!/bin/sh
# Runs the tests that use a device on each driver that is named, and goes on after a failure.
# `make test-drivers` sets ROOT, BUILD, JOBS, ONLY and MESA, the folder of current Mesa and its tools.
set -eu

SWIFTSHADER=${SWIFTSHADER:-/usr/lib/chromium/vk_swiftshader_icd.json}
RADV=${RADV:-/usr/share/vulkan/icd.d/radeon_icd.$(uname -m).json}

# Prints a pattern for the tests in tests/gpu, but for the suites that are named, what uses no Vulkan device,
# and `bisect`, which brings its own two.
tests_but() {
    suites=$(sed -n 's/^SUITE(\(.*\));/\1/p' "$ROOT"/tests/gpu/*.c | grep -vxF "$(printf '%s\n' header preprocess bisect "$@")")
    echo "@($(echo "$suites" | paste -s -d '|' -))/!(*opencl*|*cuda*)"
}

# Each of these sets up the environment for its driver and chooses its `tests`, or says why it cannot and fails.

use_mesa() {
    [ -f "$MESA/ready" ] || { echo "current Mesa comes from conda-forge, and micromamba is not installed"; return 1; }

    # Only the loader is put on the library path, so that our programs keep the system's other libraries.
    mkdir -p "$MESA/loader"
    ln -sf "$MESA/lib/libvulkan.so.1" "$MESA/loader"
    export NEW_VALIDATION=1 # see tests/support/client.h
    export VULKAN_REGISTRY="$MESA/share/vulkan/registry/vk.xml"
    export XDG_DATA_DIRS="$MESA/share" LD_LIBRARY_PATH="$MESA/loader" PATH="$MESA/bin:$PATH" GALLIVM_PERF=nopt
    VK_ICD_FILENAMES=$MESA/share/vulkan/icd.d/lvp_icd.$(uname -m).json
    export VK_ICD_FILENAMES
    tests=$(tests_but)
}

# Its memory is real, so a test that takes too much must fail before the machine does.
use_swiftshader() {
    [ -f "$SWIFTSHADER" ] || { echo "there is no $SWIFTSHADER, which comes with Chromium"; return 1; }
    export VK_ICD_FILENAMES="$SWIFTSHADER"
    # shellcheck disable=SC3045 # dash, bash and BusyBox all have it
    ulimit -v 8000000
    tests=$(tests_but kernel_text rewrite unchecked)
}

# The race watch keeps its fences on a discrete GPU, and Debian's lavapipe would take those for barriers.
# The mock changes only memory, so the suites on what kernels compute are left out. `memory` brings its own.
use_discrete() {
    use_mesa || return 1
    export VK_ADD_LAYER_PATH="$BUILD/tests/mocks" VK_INSTANCE_LAYERS=VK_LAYER_TEST_discrete_gpu
    tests=$(tests_but memory access demos kernel_text languages logging printf races reflect rewrite statistics \
        steps random_steps tensor unchecked watch_nan nan_fates watch_suspect watch_undefined buffer_races pointer_races)
}

# Its null device compiles, but runs nothing.
use_radv() {
    [ -f "$RADV" ] || { echo "there is no $RADV, which comes with Mesa's Vulkan drivers"; return 1; }
    export VK_ICD_FILENAMES="$RADV" RADV_FORCE_FAMILY=navi21 MESA_SHADER_CACHE_DISABLE=true
    runner=$BUILD/tests/compile
    tests='radv/*'
}

test_on() (
    runner=$BUILD/tests/run
    echo "==== $1"
    if ! "use_$1" >"$BUILD/tests/why-skipped"; then
        echo "[SKIP] every test on $1: $(cat "$BUILD/tests/why-skipped")"
        exit 0
    fi
    exec "$BUILD/tests/no_survivors" "$runner" -j"$JOBS" --filter "${ONLY:-$tests}"
)

for driver; do
    command -v "use_$driver" >/dev/null || { echo "DRIVERS takes mesa, swiftshader, discrete and radv, not $driver" >&2; exit 2; }
done
failed=
for driver; do
    test_on "$driver" || failed="$failed $driver"
done
[ -z "$failed" ] || { echo "Tests failed on:$failed" >&2; exit 1; }
