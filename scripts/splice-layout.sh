#!/bin/sh
# Prints the kernel header $1 with its copy of the buffer layout brought up to date.
set -eu
sed '/layout begins/,$d' "$1"
sed -n '/layout begins/,/layout ends/p' trace/format/layout.h
sed '1,/layout ends/d' "$1"
