/* Copying text through the terminal's OSC 52, which works over ssh too. */
#pragma once

#include "trace/base/common.h"

/* Returns false if it is longer than terminals take. There is no telling whether the terminal obeyed. */
bool copy_to_clipboard(const char *text);
