#!/bin/bash
# Usage: run.sh BUILD SECONDS TARGET. Seeds the target's corpus and fuzzes it. What fails is left in BUILD/found.
set -euo pipefail
export ROOT=$PWD FUZZ_TARGET=$3 GPUTRACE_THREADS=1
build=$PWD/$1 fixtures=$PWD/tests/fixtures
mkdir -p "$build/corpus/$3" "$build/found"
cd "$build/corpus/$3"

# Prints each argument as four bytes, low first.
words() {
    for word; do
        printf '%b' "$(printf '\\x%02x' $((word & 255)) $((word >> 8 & 255)) $((word >> 16 & 255)) $((word >> 24)))"
    done
}

# Prints a dump of metal-debug's buffer.
metal() {
    words 6 6                                             # entries attempted, and the room for them
    words 0 1 0 0x3F800000 1 1 0 0x7FC00000 1 2 3 0x3C00 # 1.0, a NaN and a half
    words 2 3 4 0 3 4 4 0xDEAD 5 1 1 7                    # an assert, a breakpoint and an integer
    words 2 0 0x40000000 2048                             # the statistics of tag 0
    head -c 6128 /dev/zero
    words 1 3 4 # the first breakpoint hit
}

# The program `unchecked` writes saved traces with the checksum of no_checksum.c.
case $3 in
saved)
    "$build/bin/unchecked" convert "$fixtures/v1-raw.bin.zst" --tags "$fixtures/v1.tags.json" -o seed
    "$build/bin/gputrace" dump "$fixtures/v1-tensors.bin" --json | "$build/bin/unchecked" convert - -o seed-tensors
    "$build/bin/gputrace" tensor "$fixtures/v1-array.bin" -o - | "$build/bin/unchecked" convert - -o seed-array
    "$build/bin/unchecked" convert "$ROOT/tests/fuzz/logs.txt" -o seed-logs
    for name in split-store transpose; do
        "$build/bin/gputrace" dump "$ROOT/demo/recordings/$name.bin.zst" --where 'x < 8 && y == 0 && iter < 2' --json |
            "$build/bin/unchecked" convert - -o "seed-$name"
    done
    metal | "$build/bin/unchecked" convert - --size 4x2 -o seed-metal
    ;;
steps)
    record() { "$build/bin/unchecked" run "$@" --groups 1 --buffer 0=zeros:16 --steps 'thread == 0' 2>/dev/null; }
    glslc -O "$fixtures/v1-steps.comp" -o optimised.spv && glslangValidator -V -gVS --quiet "$fixtures/v1-steps.comp" -o scopes.spv
    record "$fixtures/v1-steps.comp" -o seed && record "$fixtures/v1-steps.comp" --spec 0=4 --max-steps 200 -o seed-cut
    record optimised.spv -o seed-optimised && record scopes.spv -o seed-scopes
    ;;
raw)
    zstd -dc "$fixtures/v1-raw.bin.zst" >seed && cp "$fixtures"/v?-*.bin.zst "$fixtures/v1-small.raw" .
    # A buffer of version 2 and 8 KiB, whose grid is 4 x 2. Its log starts at word 1232, with an assert on a tile.
    { words 8192 0x42525447 4 0 4 2 1 2 && head -c 96 /dev/zero && words 4 && head -c 4796 /dev/zero &&
        words 5 1 0 0x40000007 1 2 0 0xF5000002 6 1 0 0x40000007 1 3 0 0xF5000002 && head -c 3200 /dev/zero; } >seed-numbered
    ;;
metal) metal >seed; head -c 104 seed >seed-cut ;;
manifest) cp "$fixtures/v1-recording/manifest.json" . ;;
npy) "$build/bin/gputrace" tensor "$fixtures/v1-tensors.bin" clash -o seed ;;
npz) cp "$fixtures"/files/*.npz . ;;
safetensors) cp "$fixtures"/files/*.safetensors . ;;
log) split -l 8 "$ROOT/tests/fuzz/logs.txt" seed- && iconv -t UTF-16 seed-aa >seed-16 ;;
tools) split -l 12 "$ROOT/tests/fuzz/tools.txt" seed- && cp "$ROOT"/tests/fuzz/{tools,printed}.txt "$fixtures"/files/*.log . ;;
csv | json)
    for name in v1-small.raw v1-tensors.bin ../fuzz/logs.txt; do
        "$build/bin/gputrace" dump "$fixtures/$name" --format "${3/json/jsonl}" | sed -n 1,12p >"seed-${name##*/}"
    done
    ;;
pattern)
    printf 't={thread} {tag}={value}\nt=1 a=2.5\nt=2 a=nan t=3 b c=0x1f\n' >seed-1
    printf '{file}:{line} {dispatch} [{group.x},{group.y}] {local} {} {{{a} {b}}}\nk.cu:3 1 [1,0] 2 x {1 1e3}' >seed-2
    printf '{thread}: {tag} = {values} ! {failure}\n1: v = [[1, 2.], [nan ... 4]] ! bad\n2: w = 1,5 1.#INF ! x' >seed-3
    ;;
profile) cp "$fixtures"/profile*.csv . && tr , ';' <profile.csv | iconv -t UTF-16 >seed-16 ;;
sass) cp "$fixtures/listing.sass" . ;;
tags) cp "$fixtures/v1.tags.json" . && iconv -t UTF-16 v1.tags.json >seed-16 ;;
filter)
    echo 'tag == "half of t" && !(value.x in -1..2.5e0) || @vector.y % 3 != 0x1' >seed-1
    echo 'thread / 2 < 4 && group.x >= 1 && lane <= 3 && isnan(value) || isinf(value) || vec || 7' >seed-2
    echo 'kind == assert && file != v1.comp || kernel == k && line > 3 && iter == dispatch && local.y == -inf' >seed-3
    echo 'not abs(value) > 1 << 3 and (x ^ y) & 1 == 0 or -vector.y * 2 in x-1..x+1 | 4 >> z or label == a' >seed-4
    printf 'iter=1, N, M=0-2' >seed-view && printf 'acc[iter:4, M]' >seed-axes
    ;;
source) cp "$ROOT"/demo/kernels/* "$ROOT"/tests/languages/{conformance.*,metal/ported.metal} "$fixtures/v1.comp" . ;;
spirv)
    printf '#version 450\nlayout(local_size_x_id = 0) in; layout(binding = 1) buffer B { mat4 m[2]; float v[]; };
        layout(push_constant) uniform P { int n; }; shared int s[4]; void main() { v[s[n]] = v.length(); }' |
        glslc -fshader-stage=comp - -o seed
    printf '#version 450\n#extension GL_EXT_debug_printf : require\nlayout(binding = 0) buffer B { mat2 m; dvec2 d; uint u; };
        void main() { m *= m; u = packHalf2x16(vec2(sqrt(d))); debugPrintfEXT("d=%%v2f u=%%u", d, u); }' >print.comp
    glslc -g print.comp -o seed-print && glslangValidator -V -gVS --quiet print.comp -o seed-debug
    ;;
esac
# An array over a huge grid costs only the pages that get touched, which the limit on resident memory still sees.
"$build/fuzzer" . -malloc_limit_mb=8192 -max_total_time="$2" -max_len=70000 -timeout=20 -artifact_prefix="$build/found/$3-" \
    -print_final_stats=1 >"$build/$3.log" 2>&1 || { tail -n 40 "$build/$3.log" && exit 1; }
echo "$3: $(grep -a '^Done' "$build/$3.log")"
