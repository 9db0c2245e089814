/* The options that run, capture, record and replay share. */
#pragma once

#include "cli/commands/cli.h"
#include "gpu/compile/compile.h"
#include "gpu/run/exercise.h"

#include <regex.h>

unsigned chosen_watches(const struct cli *cli);
bool read_exercise(struct cli *cli, struct exercise *exercise);
/* N or A..B, either end of which may be missing. */
bool read_dispatch_range(struct cli *cli, uint64_t *first, uint64_t *last);
/* Call regfree() if it succeeds. Without --kernel, it matches anything. */
bool compile_kernel_regex(struct cli *cli, regex_t *regex);

/* `unlogged` is loaded only under --compare-unlogged, and the exercise then refers to it. Free both even on
 * failure. */
bool load_kernels(struct cli *cli, const char *path, struct kernel *kernel, struct kernel *unlogged,
                  struct exercise *exercise);

/* On standard error. */
void tell_run_report(struct cli *cli, const struct exercise *exercise, const struct run_report *report);
void tell_notes(const struct trace *trace);
/* `path` may be NULL. */
void tell_first_finding(const char *path, const finding_list *findings);
