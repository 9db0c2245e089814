/* The results of the analyses, as text and as JSON: see docs/json.md. */
#pragma once

#include "trace/analysis/histogram.h"
#include "trace/raster/raster.h"
#include "trace/report/describe.h"
#include "trace/report/printer.h"
#include "trace/tensor/slice.h"

/* `check` is `summary` without the table of tags. */
void print_summary(struct printer *printer, const struct scope *scope, const struct summary *summary,
                   bool with_tags);
void print_summary_json(struct printer *printer, const struct scope *scope, const struct summary *summary);

void print_findings(struct printer *printer, const struct trace *trace, const struct summary *summary);
void json_findings(struct json *json, const struct trace *trace, const struct summary *summary);

/* A dispatch's grid and, if it was captured, its labels, constants and bindings. */
void print_dispatch(struct printer *printer, const struct dispatch *dispatch);
void print_dispatch_labels(struct printer *printer, const struct dispatch *dispatch);
/* The captured ones that are in scope. */
void print_dispatches(struct printer *printer, const struct scope *scope, const finding_list *findings);
void json_dispatches(struct json *json, const struct scope *scope);
void print_stops(struct printer *printer, struct trace *trace, const struct dispatch *dispatch);

void print_tag_table(struct printer *printer, const struct tag_summary *tags, size_t count, size_t limit);
void print_tag_details(struct printer *printer, const struct tag_summary *tag);
void json_tag_members(struct json *json, const struct tag_summary *tag);
void json_tags(struct json *json, const tag_list *tags);

/* Either may be NULL, but not both. */
void print_histograms(struct printer *printer, const char *tag, const struct histogram *entries,
                      const struct histogram *device);
void print_histograms_json(struct printer *printer, const struct histogram *entries,
                           const struct histogram *device);

/* A box of threads, and a raster of it with a cell for each. */
struct grid {
    const struct trace *trace;
    const struct raster *raster;
    uint64_t origin[3], size[3];
};

void print_grid(struct printer *printer, const struct grid *grid);
void print_grid_json(struct printer *printer, const struct grid *grid);

/* As text, the slice has at most two free axes. */
void print_tensor(struct printer *printer, const struct tensor *tensor, const struct slice *slice);
void print_tensor_json(struct printer *printer, const struct tensor *tensor, const struct slice *slice);
void print_tensor_summaries(struct printer *printer, const struct summary *summary);
void json_tensor_shape(struct json *json, const char *name, const struct tensor_shape *shape);
/* Null unless it is an element. */
void json_index(struct json *json, const struct entry *entry);

void print_diff(struct printer *printer, const struct diff *diff);
void print_diff_json(struct printer *printer, const struct diff *diff);

enum dump_format { DUMP_TEXT, DUMP_CSV, DUMP_JSONL, DUMP_JSON };

/* `index` holds every entry of the threads that have any in scope. */
void print_entries(struct printer *printer, const struct scope *scope, const struct index *index,
                   enum dump_format format, bool fold);
void print_pivot(struct printer *printer, const struct scope *scope, const struct index *index,
                 enum dump_format format);

/* Lines that summary and diff share. */
void print_health(struct printer *printer, const char *prefix, const struct trace *trace,
                  const struct health *health);
void print_explanation(struct printer *printer, const struct explanation *explanation,
                       const affected_list *affected);
void print_source(struct printer *printer, struct source_line source);
void print_built(struct printer *printer, const char *label, enum style style, struct text *text);
void json_explanation(struct json *json, const struct explanation *explanation,
                      const affected_list *affected);
/* Nothing, unless they are all that is known of a thread. */
void json_group_and_local(struct json *json, const struct geometry *geometry, uint64_t thread);
struct brief triple_text(const struct geometry *geometry, uint64_t thread, enum coordinate first);
void json_notes(struct json *json, const char *key, const struct trace *trace, const struct health *health);
