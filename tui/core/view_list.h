/* The table of the explorer's views. To add one, write its file in tui/views/ and give it a row here.
 *
 * A row has the view's name, the struct view_type that its file defines, what the breadcrumb calls it, the
 * key that opens and closes it, and that key's line in the help. A view with no key is opened by another
 * view. From each row come VIEW_NAME, the action ACT_SHOW_NAME, and the key's binding. */
#pragma once

// clang-format off
#define FOR_EACH_VIEW(VIEW)                                                                                  \
    VIEW(TABLE,          table_view,          "entries",    0,   NULL) \
    VIEW(THREAD,         thread_view,         "thread",     0,   NULL) \
    VIEW(SOURCE,         source_view,         "source",     'S', "source, with the values beside it") \
    VIEW(STEPS,          steps_view,          "steps",      'I', "step through the thread; S too, if the trace has steps") \
    VIEW(WHY,            why_view,            "why",        'W', "why is this value what it is") \
    VIEW(FINDINGS,       findings_view,       "findings",   'F', "list of findings; in a profile, of hot spots") \
    VIEW(DISPATCHES,     dispatches_view,     "dispatches", 'D', "list of dispatches, with totals by kernel") \
    VIEW(GRID,           grid_view,           "grid",       'g', "grid of threads; in the diff, of errors") \
    VIEW(HISTOGRAM,      histogram_view,      "histogram",  'h', "histogram") \
    VIEW(STATS,          stats_view,          "statistics", 's', "statistics") \
    VIEW(TENSOR,         tensor_view,         "tensor",     't', "tensor") \
    VIEW(PIVOT,          pivot_view,          "pivot",      'p', "pivot: a row for each thread, a column for each tag") \
    VIEW(DIFF,           diff_view,           "diff",       'd', "diff of two traces") \
    VIEW(HISTORY,        history_view,        "history",    0,   NULL) \
    VIEW(DIFF_REPORT,    diff_report_view,    "report",     0,   NULL) \
    VIEW(ERROR_MAP,      error_map_view,      "error map",  0,   NULL) \
    VIEW(REQUEST,        request_view,        "request",    'M', "a memory request, as lanes against sectors or banks") \
    VIEW(REPORT,         report_view,         "report",     'f', "full report of the findings or the diff") \
    VIEW(DISPATCH,       dispatch_view,       "dispatch",   'i', "the dispatch's labels, constants and bindings") \
    VIEW(OUTPUT,         output_view,         "output",     'O', "what the --run command printed") \
    VIEW(PROFILE,        profile_view,        "listing",    0,   NULL) \
    VIEW(HOT_SPOTS,      hot_spots_view,      "hot spots",  0,   NULL) \
    VIEW(PROFILE_REPORT, profile_report_view, "report",     0,   NULL) \
    VIEW(PROFILE_DIFF,   profile_diff_view,   "diff",       0,   NULL) \
    VIEW(HELP,           help_view,           "help",       0,   NULL)

#define VIEW_ID(name, type, title, key, help) VIEW_##name,
enum view_id {
    FOR_EACH_VIEW(VIEW_ID)
    VIEW_COUNT
};
// clang-format on
#undef VIEW_ID
