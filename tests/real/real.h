/* What the tests of real programs share. tests/real/real.mk installs the programs under $REAL. */
#pragma once

#include "tests/support/shell.h"

#define PYTHON "\"$REAL/venv/bin/python\" "

/* Skips the test unless conda-forge's package is in that folder, which may name a variable. */
void require_from_conda_forge(const char *folder, const char *what);

/* Makes the test's commands use current Mesa, with its loader and validation layer, in place of the system's.
 */
void use_current_mesa(void);

/* The program must print under `capture OPTIONS` what it prints alone, which `output` gets, and every one of
 * its dispatches must be watched. Returns the summary of t.bin. */
cJSON *expect_same_under_capture(const char *options, const char *program, const char **output);

/* The program must print `output` under `record` too, and all its dispatches must replay exactly from rec. */
void expect_exact_replay(const char *program, const char *output, size_t least_dispatches);
