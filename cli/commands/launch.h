/* What the commands that run kernels share: the options on watching and logging, and loading a kernel. */
#pragma once

#include "cli/commands/command.h"
#include "gpu/capture/session/capture.h"
#include "gpu/compile/compile.h"
#include "gpu/run/run_plan.h"

/* For a list in a struct syntax. */
#define FINDING_WATCH_OPTIONS                                                                                \
    OPT_WATCH_ALL, OPT_WATCH_NAN, OPT_WATCH_RACES, OPT_WATCH_UNDEFINED, OPT_WATCH_SUSPECT, OPT_WATCH_LOOPS
#define WATCH_OPTIONS FINDING_WATCH_OPTIONS, OPT_WATCH_ACCESS
#define STEP_OPTIONS  OPT_STEPS, OPT_MAX_STEPS, OPT_WINDOW

/* The WATCH_ bits that the options ask for. */
unsigned chosen_watches(const struct cli *cli);

/* ---- On a device of our own: run and replay ---- */

/* Reads STEP_OPTIONS. */
bool read_step_request(struct cli *cli, struct step_request *request);

/* Says which steps a new trace has, if any, and how to look at them. */
void tell_of_steps(const struct trace *trace, const char *path);

/* Reads the watches, the steps, --repeat, --max-entries and --only. */
bool read_run_plan(struct cli *cli, struct run_plan *run_plan);

/* All zeros is an empty one. */
struct loaded_kernel {
    struct kernel logged;
    struct kernel unlogged; /* with its logging compiled out; only under --compare-unlogged */
};

/* Compiles or reads a kernel, and shows the compiler's messages. The plan then refers to the unlogged
 * variant, if there is one. Free the kernel even on failure. */
bool load_kernel(struct cli *cli, const char *path, struct loaded_kernel *kernel, struct run_plan *run_plan);
void loaded_kernel_free(struct loaded_kernel *kernel);

/* Keeps in a new trace which watches were asked for. */
bool note_watches(struct cli *cli, struct trace *trace);

/* Says what there is to say about the options after a run, whether or not that failed. */
void tell_run_report(struct cli *cli, const struct run_plan *run_plan, const struct run_report *report);

/* Says that the outputs of --repeat agreed, if it was given. Call it after a run that found nothing. */
void tell_repeats_agreed(const struct run_plan *run_plan);

/* ---- In another program: capture and record ---- */

/* Reads the program's command line, the watches, and the options that limit what is traced and for how long.
 */
bool read_capture_options(struct cli *cli, struct capture_options *options);

/* For a report that has `kept_old_output`. */
void tell_of_kept_output(const struct cli *cli, const struct capture_report *report);
