#!/bin/sh
# Prints the kernel header $1, such as gputrace.cuh.
#
# In gpu/headers, a line "@NAME" stands for the section "@= NAME" of the language's own file, or else for NAME.in.
# The shared parts are in a small dialect of C, whose few foreign words each language replaces with its own.
set -eu
own=gpu/headers/$1.in

part() {
    if grep -qx "@= $1" "$own"; then
        sed -n "/^@= $1\$/,/^@= /p" "$own" | grep -v '^@= '
    else
        cat "gpu/headers/$1.in"
    fi
}

expand() {
    while IFS= read -r line; do
        case $line in
        @layout) sed -n '/layout begins/,/layout ends/p' trace/model/layout.h | sed '1d; $d' ;;
        @*) part "${line#@}" | expand ;;
        *) printf '%s\n' "$line" ;;
        esac
    done
}

functions='s/^static ([a-z_0-9]+ gputrace_[a-z_0-9]+\()/\1/'
constructors='s/convert_(uint|float|bool)\(/\1(/g'
casts='s/convert_(uint|float|bool)\(/(\1)(/g; s/precise //'
case $1 in
*.glsl) words="$functions; $constructors; s/(make_)?uint4/uvec4/g; s/as_float\(/uintBitsToFloat(/; s/as_uint\(/floatBitsToUint(/g" ;;
*.hlsl) words="$functions; $constructors; s/make_uint4/uint4/g; s/([ (])as_(float|uint)\(/\1as\2(/g" ;;
*.cl) words="$casts; s/make_uint4/(uint4)/g; s/^static /static inline /; s/^(static .*)\(\)\$/\1(void)/" ;;
*.metal)
    words="$constructors; s/precise //; s/make_uint4/uint4/g; s/(^ *|> |\) +)static /\1static inline /"
    words="$words; s/([ (])as_(float|uint)\(/\1as_type<\2>(/g"
    ;;
*.cuh)
    words="$casts; s/(^ *|> )static /\1static __device__ __forceinline__ /; s/ as_float\(/ __uint_as_float(/"
    words="$words; s/([ (])as_uint\(/\1__float_as_uint(/g; s/floor\(/floorf(/; s/(^|[ (])uint([ )])/\1unsigned\2/g"
    ;;
esac
expand <gpu/headers/calls.in | sed -E "$words"
