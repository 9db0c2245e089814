/* The watches: checks that the rewriter can add to a kernel. It needs no SPIR-V header, so that code which
 * only passes the choice along builds without one. */
#pragma once

/* They are combined as bits. */
enum watch { WATCH_NAN = 1, WATCH_ACCESS = 2, WATCH_RACES = 4 };
