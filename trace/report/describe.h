/* The phrases and sentences that the command line and the explorer share. Each describe_ function appends to
 * `out`. A comment in quotes is an example. */
#pragma once

#include "trace/analysis/summary.h"
#include "trace/diff/diff.h"
#include "trace/model/message.h"

/* ---- Sizes ---- */

/* "512 B" or "1.5 MiB" */
struct brief size_text(uint64_t bytes);

/* "64", "8x8" or "8x8x4" */
struct brief extent_text(const uint32_t extent[3]);

/* ---- Threads and dispatches ---- */

/* "thread 15" */
struct brief thread_name(const struct geometry *geometry, uint64_t thread);

/* "thread 15 at (15,0), group (0,0), local (15,0)" */
void describe_thread(const struct dispatch *dispatch, uint64_t thread, struct text *out);

/* "dispatch 2 (softmax.comp)" */
void describe_dispatch(const struct dispatch *dispatch, struct text *out);

/* "local.x == 15", "every thread" or "approximately ..."; nothing if there is no pattern. */
void describe_pattern(const struct explanation *explanation, struct text *out);

/* ---- Entries ---- */

/* The entry's tag, followed by its index if it is an element of a tensor. The result may lie in `spare`. */
const char *entry_label(const struct entry *entry, struct brief *spare);

/* The entry's value. For an assert or a breakpoint that has none, "failed" or "hit". */
struct brief entry_value_text(const struct entry *entry);

/* Its label and its value: "x=91.5" */
void describe_entry(const struct entry *entry, struct text *out);

/* What goes between two entries of a thread's history. */
static inline const char *history_joint(bool unicode)
{
    return unicode ? " → " : " -> ";
}

/* The text of a printf, or what a watch saw: "loss=0.5 step=3" or "inf - inf gives nan". Returns false if the
 * entry has no message. */
bool describe_message(const struct entry *entry, struct text *out);

/* ---- Tensors ---- */

/* "acc[iter:4, M:60, N:60]" */
void describe_shape(const char *name, const struct tensor_shape *shape, struct text *out);

/* Says which iteration axes ran past their sizes; nothing if none did. */
void describe_overflow(const char *name, const struct tensor_shape *shape, struct text *out);

/* "acc[iter=1, M=3, N=5]". The entry must be an element of a tensor. */
void describe_element(const struct entry *entry, struct text *out);

/* ---- Findings ---- */

/* "NaN", "Inf" or "NaN or Inf" */
const char *non_finite_noun(const struct finding *finding);

/* "256 NaN in "prob" at softmax.comp:41" */
void describe_finding(const struct finding *finding, struct text *out);

/* Says what is wrong with a finding's first element. Returns false if the finding is not about a tensor. */
bool describe_fault(const struct finding *finding, struct text *out);

/* ---- Diffs ---- */

/* A number in four significant digits. */
struct brief short_number(double x);

/* A tolerance in about three digits, rounded up so that the number as printed still passes. */
struct brief tolerance_text(double x);

/* "thread 3 logs "acc" 4 times in A and 3 in B". The diff must have a fork. */
void describe_fork(const struct diff *diff, struct text *out);

/* "after 7 entries, A logs "acc" and B logs nothing more". The diff must have a fork. */
void describe_fork_point(const struct diff *diff, struct text *out);

/* "statistics of "acc": max is 2.0 in A and 3.0 in B" */
void describe_device_difference(const struct diff *diff, const struct device_difference *difference,
                                struct text *out);

/* Whether a large enough tolerance would make all the entries agree. */
static inline bool tolerance_could_pass(const struct diff *diff)
{
    return !diff->largest.incomparable && !diff->only[SIDE_A] && !diff->only[SIDE_B];
}

/* "--atol 0.1 or --rtol 0.02 or --ulp 3"; nothing if none is needed or none would do, or if the errors are
 * too large for rounding, so that it would only hide a bug. */
void describe_passing_tolerance(const struct diff *diff, struct text *out);
