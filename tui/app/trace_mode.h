/* The mode for exploring traces. It needs app->session. */
#pragma once

#include "tui/app/app.h"

extern const struct mode trace_mode;
