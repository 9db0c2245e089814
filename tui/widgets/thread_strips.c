/* Projects threads onto each axis, and stretches or squeezes the result to the width of a line. */
#include "tui/widgets/thread_strips.h"

#include "trace/model/scan.h"

static uint64_t bucket_size(const struct thread_strips *strips, int axis)
{
    return MAX(divide_up(strips->extents[axis], STRIP_BUCKETS), 1);
}

static uint64_t bucket_of(const struct thread_strips *strips, uint64_t thread, int axis)
{
    uint64_t at = thread;
    if (strips->rank > 1)
        at = coordinate_of(&strips->dispatch->geometry, thread, COORD_X + axis);
    return MIN(at / bucket_size(strips, axis), STRIP_BUCKETS - 1);
}

void project_threads(struct task *task, const struct trace *trace, const struct affected *affected,
                     struct thread_strips *strips)
{
    const struct geometry *geometry = &affected->dispatch->geometry;
    strips->dispatch = affected->dispatch;
    strips->rank = geometry->known == KNOWS_ALL ? geometry_rank(geometry) : 1;
    memcpy(strips->extents, geometry->size, sizeof strips->extents);
    if (strips->rank == 1)
        strips->extents[0] = MAX(dispatch_thread_count(trace, affected->dispatch), 1);

    struct run_cursor cursor = {.set = &affected->threads};
    while (run_next(&cursor))
        for (uint64_t thread = cursor.run.first; thread < cursor.run.end && task_running(task); thread++)
            for (int axis = 0; axis < strips->rank; axis++)
                strips->marked[axis][bucket_of(strips, thread, axis)] = true;
}

static void draw_strip(struct pen pen, const struct thread_strips *strips, int axis, uint64_t own_thread)
{
    enum { END_LABEL_WIDTH = 12 };
    const char *name = strips->rank == 1 ? "thread" : coordinate_names[COORD_X + axis];
    pen_format(&pen, ROLE_FAINT, " %s 0 ", name);
    uint64_t buckets = MAX(divide_up(strips->extents[axis], bucket_size(strips, axis)), 1);
    uint64_t cells = (uint64_t)MAX(pen_room(&pen) - END_LABEL_WIDTH, 1);
    if (cells > buckets)
        cells -= cells % buckets; /* so that all are equally wide */
    uint64_t own = own_thread == NO_THREAD ? UINT64_MAX : bucket_of(strips, own_thread, axis);

    for (uint64_t cell = 0; cell < cells; cell++) {
        uint64_t first = cell * buckets / cells;
        uint64_t end = MAX((cell + 1) * buckets / cells, first + 1);
        bool is_marked = memchr(&strips->marked[axis][first], true, end - first) != NULL;
        bool is_own = own >= first && own < end;
        enum role role = is_marked ? ROLE_BAD : ROLE_FAINT;
        if (is_own)
            role = ROLE_ACCENT;
        if (is_marked)
            pen_text(&pen, role, glyph(pen.canvas, "▆", "#"));
        else
            pen_text(&pen, role, is_own ? "o" : glyph(pen.canvas, "·", "."));
    }
    pen_format(&pen, ROLE_FAINT, " %" PRIu64, strips->extents[axis] - 1);
}

void draw_thread_strips(struct canvas *canvas, struct rect area, const struct thread_strips *strips,
                        uint64_t own_thread)
{
    for (int axis = 0; axis < strips->rank; axis++)
        draw_strip(pen_at(canvas, area, axis), strips, axis, own_thread);
}
