/* Bins all of one tag's values, whatever the filter, and keeps the heights of the bars. */
#include "tui/jobs/sparklines.h"

#include "trace/analysis/histogram.h"
#include "tui/jobs/trace_jobs.h"

#include <math.h>

static void bin_values(struct task *task, const struct scope *scope, const struct tag_summary *tag,
                       struct sparkline *sparkline)
{
    struct histogram_options options = {.bins = SPARKLINE_BINS, .fits_integers = true};
    struct histogram histogram = {0};
    if (histogram_of_entries(task, scope->trace, scope->selection, tag, &options, &histogram)) {
        assert(histogram.bin_count <= SPARKLINE_BINS);
        double peak = (double)MAX(histogram_peak(&histogram), 1);

        /* Integers may get fewer bins, which are then stretched over the line. */
        for (size_t i = 0; i < SPARKLINE_BINS; i++) {
            uint64_t count = histogram.bins[i * histogram.bin_count / SPARKLINE_BINS];
            sparkline->heights[i] = (uint8_t)ceil(SPARKLINE_LEVELS * (double)count / peak);
        }
    }
    histogram_free(&histogram);
}

static void run_sparkline(struct task *task, const struct worker *worker, const struct job_key *key,
                          void *sparkline)
{
    const struct tag_summary *tag = find_tag(&indexed_side(worker, key->side)->summary.tags, key->tag);
    if (!tag || !tag->entries.finite)
        return;
    struct scope scope;
    struct matches matches = {0};
    if (scope_of_tag(task, worker, key, &scope, &matches))
        bin_values(task, &scope, tag, sparkline);
    matches_free(&matches);
}

static const struct job_type sparkline_job = {
    .result_size = sizeof(struct sparkline),
    .run = run_sparkline,
    .hides_progress = true,
};

const struct sparkline *find_sparkline(const struct sparklines *sparklines, enum side side, const char *tag)
{
    uint64_t tag_key = string_key(tag);
    for (size_t i = 0; i < MIN(sparklines->made, SPARKLINES_KEPT); i++)
        if (sparklines->ring[i].side == side && sparklines->ring[i].tag_key == tag_key)
            return &sparklines->ring[i].sparkline;
    return NULL;
}

static void remember_latest(struct sparklines *sparklines, const struct worker *worker)
{
    const struct background_job *job = worker_latest(worker, &sparkline_job);
    if (!job || find_sparkline(sparklines, job->key.side, job->key.tag))
        return;
    size_t at = sparklines->made++ % SPARKLINES_KEPT;
    sparklines->ring[at].side = job->key.side;
    sparklines->ring[at].tag_key = string_key(job->key.tag);
    sparklines->ring[at].sparkline = *(const struct sparkline *)job->result;
}

void ask_for_sparkline(struct sparklines *sparklines, struct worker *worker, enum side side, const char *tag)
{
    remember_latest(sparklines, worker);

    /* One that is being made is left to finish, or a cursor that moves across tags would never see any. */
    if (worker_let_finish(worker, &sparkline_job) || find_sparkline(sparklines, side, tag))
        return;
    if (worker_ask(worker, &sparkline_job, &(struct job_key){.side = side, .tag = tag}))
        remember_latest(sparklines, worker);
}
