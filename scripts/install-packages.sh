#!/bin/sh
# Installs whichever of the packages for the named purposes are missing, saying so first.
# Where there is no apt, it lists them and lets the build try its luck.
set -eu

packages_for() {
    case $1 in
    build) echo gcc libc6-dev pkg-config libncurses-dev libcjson-dev libzstd-dev libxxhash-dev libzip-dev libvulkan-dev spirv-headers ;;
    run) echo glslc libvulkan1 mesa-vulkan-drivers ;;
    test) echo libcriterion-dev libvterm-dev vulkan-validationlayers glslang-tools spirv-tools spirv-cross ncurses-base zstd g++ python3-venv chromium ocl-icd-opencl-dev pocl-opencl-icd hipcc ;;
    lint) echo clang-format clang-tidy shellcheck groff-base python3-venv ;;
    fuzz) echo clang libclang-rt-dev ;;
    bench) echo python3-venv vulkan-validationlayers ;;
    clients) echo ffmpeg python3-venv libgl1-mesa-dri libegl-dev libgl-dev chromium ;;
    *) echo "unknown purpose: $1" >&2 && exit 2 ;;
    esac
}

wanted=$(for purpose; do packages_for "$purpose"; done | tr '\n' ' ')
if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed for you. You need what they call:"
    echo "  $wanted"
    exit 0
fi

missing=
for package in $wanted; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing="$missing $package"
done
# Ubuntu 22.04 has no glslc; glslangValidator does as well.
if command -v glslangValidator >/dev/null && ! apt-cache show glslc >/dev/null 2>&1; then
    missing=$(echo "$missing" | sed 's/ glslc//')
fi
[ -n "$missing" ] || exit 0

echo "Installing missing packages with apt-get:$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
apt-cache show glslc >/dev/null 2>&1 || missing=$(echo "$missing" | sed 's/ glslc/ glslang-tools/')
# Not every release has hipcc. Without it, the tests of HIP say that they are skipped.
apt-cache show hipcc >/dev/null 2>&1 || missing=$(echo "$missing" | sed 's/ hipcc//')
# shellcheck disable=SC2086 # a list of words
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
