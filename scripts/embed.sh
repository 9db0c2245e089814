#!/bin/sh
# Prints C source that defines embedded_files (gpu/compile/embedded.h) from the files named.
set -eu
echo '#include "gpu/compile/embedded.h"'
number=0
for file; do
    echo "static const unsigned char file$((number += 1))[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
done
echo 'const struct embedded_file embedded_files[] = {'
number=0
for file; do
    number=$((number + 1))
    echo "    {\"${file##*/}\", (const char *)file$number, sizeof file$number - 1},"
done
echo '    {0}};'
