#pragma once

/* What a kernel is rewritten to report. They are combined as bits. */
enum watch { WATCH_NAN = 1, WATCH_ACCESS = 2, WATCH_RACES = 4 };
