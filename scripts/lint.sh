#!/bin/sh
# Every linter, on every file of its kind. `make lint` sets LANGUAGE_FLAGS and JOBS.
set -eu
files() { git ls-files --cached --others --exclude-standard "$@"; }

files '*.c' '*.h' | xargs clang-format --dry-run --Werror
files '*.c' '*.h' | xargs python3 -B scripts/check_includes.py
files '*.c' '*.h' | xargs python3 -B scripts/check_readability.py
files '*.sh' '*.bash' .ci/run | xargs shellcheck
for page in $(files 'man/*'); do
    ! groff -man -t -ww -z "$page" 2>&1 | grep . || exit 1
done

[ -f build/lint/ready ] || { python3 -m venv build/lint && build/lint/bin/pip install -q ruff mypy numpy && touch build/lint/ready; }
files '*.py' | xargs -r build/lint/bin/ruff check --no-cache -q
files '*.py' | xargs -r build/lint/bin/ruff format --no-cache --check -q
files '*.py' ':!tests' | xargs -r build/lint/bin/mypy --strict --ignore-missing-imports --cache-dir build/lint/cache

# shellcheck disable=SC2016 # the inner shell expands these
files '*.c' | xargs -n 1 -P "$JOBS" sh -c 'clang-tidy --quiet "$@" -- $LANGUAGE_FLAGS 2>/dev/null' sh
echo "The linters found nothing."
