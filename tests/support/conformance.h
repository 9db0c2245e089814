/* What the tests of the kernel languages share. tests/languages/ has the same conformance kernel in each
 * language, and every one must log what the GLSL one does. */
#pragma once

#include "tests/support/kernel.h"

/* Runs the conformance kernel that has this extension on the Vulkan device. */
void run_conformance(const char *extension, const char *trace);

/* Checks the trace of a conformance kernel against the GLSL one's, and against known figures. */
void expect_conformance(const char *trace);

/* What `gputrace preprocess` makes of the source, without the header that comes before it. */
const char *preprocessed(const char *name, const char *source);
