/* Compares a whole screen, its text and its colours, with a file in tests/tui/goldens/. */
#pragma once

#include "tests/support/terminal.h"

/* Waits until the screen matches NAME.txt, and fails the test if it never does.
 * With UPDATE_GOLDENS=1 in the environment, it writes that file instead, and the test counts as skipped. */
void expect_golden(struct terminal *terminal, const char *name);

/* Call it at the end of a test that uses expect_golden(). */
void skip_if_goldens_were_updated(void);
