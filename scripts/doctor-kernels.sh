#!/bin/sh
# Compiles the kernels of `gputrace doctor`, and notes the checksums of what they were made from.
set -eu
cd cli/doctor/kernels

# Those that log are large, so they lose their lines and the functions that they do not call.
compile_logging() {
    glslc --target-env=vulkan1.1 -I ../../../gpu/include "$2" ${3:+"-D$3"} -o - |
        spirv-opt --strip-debug --eliminate-dead-functions --eliminate-dead-const --compact-ids - -o "$1"
}

compile_logging doctor_values.spv doctor_values.comp
compile_logging doctor_float16.spv doctor_values.comp GPUTRACE_FLOAT16
compile_logging doctor_int64.spv doctor_values.comp GPUTRACE_INT64
compile_logging doctor_float64.spv doctor_values.comp GPUTRACE_FLOAT64
compile_logging doctor_flood.spv doctor_flood.comp
for name in printf nan race groups bounds uninitialised undefined stride sums; do
    glslc --target-env=vulkan1.1 -g "doctor_$name.comp" -o "doctor_$name.spv"
done

cd ../../..
cksum scripts/doctor-kernels.sh gpu/include/gputrace.glsl cli/doctor/kernels/*.comp cli/doctor/kernels/*.spv > cli/doctor/kernels/kernels.sum
