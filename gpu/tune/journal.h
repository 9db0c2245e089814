/* The journal is trials.jsonl, with a line for each trial. It lets a search that was interrupted resume. */
#pragma once

#include "gpu/tune/trial.h"

/* All zeros is a journal that recalls nothing, and must not be added to. */
struct journal {
    FILE *file;
    struct brief key; /* a hash of all that a trial's result depends on, besides its configuration */
    cJSON *earlier;   /* the lines that have this key, by configuration */
};

/* Close it even on failure. */
bool journal_open(struct task *task, const struct testbed *testbed, struct journal *journal);
void journal_close(struct journal *journal);

/* Fills in the trial from an earlier one with its configuration. Returns whether there was one. */
bool journal_recall(const struct journal *journal, struct trial *trial);
bool journal_add(struct task *task, struct journal *journal, const struct trial *trial);
