/* The table of the explorer's views. To add one, write its file in tui/views/ and give it a row here.
 *
 * A row has the view's name, the struct view_type that its file defines, the key that opens and closes it,
 * and that key's line in the help. A view with no key is opened by another view. From each row come
 * VIEW_NAME, the action ACT_SHOW_NAME, and the key's binding. */
#pragma once

// clang-format off
#define FOR_EACH_VIEW(VIEW)                                                                                  \
    VIEW(TABLE,          table_view,          0,   NULL)                                                     \
    VIEW(THREAD,         thread_view,         0,   NULL)                                                     \
    VIEW(GRID,           grid_view,           'g', "grid of threads; in the diff, of errors")                \
    VIEW(HISTOGRAM,      histogram_view,      'h', "histogram")                                              \
    VIEW(STATS,          stats_view,          's', "statistics")                                             \
    VIEW(TENSOR,         tensor_view,         't', "tensor")                                                 \
    VIEW(PIVOT,          pivot_view,          'p', "pivot: a row for each thread, a column for each tag")    \
    VIEW(DIFF,           diff_view,           'd', "diff of two traces")                                     \
    VIEW(ERROR_MAP,      error_map_view,      0,   NULL)                                                     \
    VIEW(REQUEST,        request_view,        'M', "a memory request, as lanes against sectors or banks")    \
    VIEW(REPORT,         report_view,         'f', "full report of the findings or the diff")                \
    VIEW(DISPATCH,       dispatch_view,       'i', "the dispatch's labels, constants and bindings")          \
    VIEW(PROFILE,        profile_view,        0,   NULL)                                                     \
    VIEW(PROFILE_REPORT, profile_report_view, 0,   NULL)                                                     \
    VIEW(PROFILE_DIFF,   profile_diff_view,   0,   NULL)                                                     \
    VIEW(HELP,           help_view,           0,   NULL)

#define VIEW_ID(name, type, key, help) VIEW_##name,
enum view_id {
    FOR_EACH_VIEW(VIEW_ID)
    VIEW_COUNT
};
// clang-format on
#undef VIEW_ID
