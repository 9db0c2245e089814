/* The sentences that the command line and the explorer share. Each function appends to `out`. */
#pragma once

#include "trace/analysis/summary.h"
#include "trace/diff/diff.h"
#include "trace/model/message.h"

/* 256 NaN in "prob" at softmax.comp:41 */
void describe_finding(const struct finding *finding, struct text *out);

/* thread 15 at (15,0), group (0,0), local (15,0) */
void describe_thread(const struct dispatch *dispatch, uint64_t thread, struct text *out);

/* thread 15 */
struct brief thread_name(const struct geometry *geometry, uint64_t thread);

/* dispatch 2 (softmax.comp) */
void describe_dispatch(const struct dispatch *dispatch, struct text *out);

/* x 91.5 */
void describe_entry(const struct entry *entry, struct text *out);

/* "loss=0.5 step=3" or "inf - inf = nan". False if the entry has no message. */
bool describe_message(const struct entry *entry, struct text *out);
/* An entry's value, or for an assert or a breakpoint without one, what happened. */
struct brief entry_value_text(const struct entry *entry);

/* acc[iter=1, M=3, N=5] */
void describe_element(const struct entry *entry, struct text *out);
/* What befell the first element of a finding. False if it is not about a tensor. */
bool describe_fault(const struct finding *finding, struct text *out);
/* acc[iter:4, M:60, N:60] */
void describe_shape(const char *name, const struct tensor_shape *shape, struct text *out);
/* Nothing if no axis did. */
void describe_overflow(const char *name, const struct tensor_shape *shape, struct text *out);
/* Its tag, with the index if it is an element. */
const char *entry_label(const struct entry *entry, struct brief *spare);

/* "local.x == 15", "every thread" or "approximately ..."; nothing if there is no pattern. */
void describe_pattern(const struct explanation *explanation, struct text *out);

/* In four digits. */
struct brief short_number(double x);

/* Rounded up, so that the number as printed still passes. */
struct brief tolerance_text(double x);

void describe_fork(const struct diff *diff, struct text *out);
void describe_fork_point(const struct diff *diff, struct text *out);
void describe_device_difference(const struct device_difference *difference, struct text *out);

/* "--atol 0.1 or --rtol 0.02 or --ulp 3"; nothing if no tolerance would do. */
void describe_passing_tolerance(const struct diff *diff, struct text *out);

static inline bool tolerance_could_pass(const struct diff *diff)
{
    return !diff->largest.incomparable && !diff->only[SIDE_A] && !diff->only[SIDE_B];
}
