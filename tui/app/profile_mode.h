/* The mode for exploring one or two profiles. It needs app->profiles. */
#pragma once

#include "tui/app/app.h"
#include "tui/app/profile_session.h"

extern const struct mode profile_mode;

/* For the hints of its views. */
bool has_two_profiles(const struct view *view);
bool has_several_kernels(const struct view *view);
