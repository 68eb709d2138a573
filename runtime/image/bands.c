// Resizing an image while it is decoded, a band of rows at a time. Each band makes the pixels of
// the result whose taps lie within it, so the bits are those that the whole window would give.
#include <unistd.h>

#include "runtime/image/format.h"

#define BAND_BYTES (4 * HN_MIB)

typedef struct banding {
    hn_image_job *job;
    hn_row_source source;
    const hn_axis *axis; // The one that runs down the stored image,
    bool reversed;       // or up it.
    hn_taps *taps;       // [axis->count] Room for a band's.
    size_t *needed;      // [axis->count + 1] The first row that each line, or any after it, needs.
    hn_picture rows;     // Room for `rows.height`.
    size_t first, end;   // The window's rows that it holds.
} banding;

// The rows that make a line of the result. Lines count in the order in which they can be made.
static hn_span rows_of(const banding *b, size_t line) {
    const size_t index = b->reversed ? b->axis->count - 1 - line : line;
    const hn_span span = b->axis->taps ? b->axis->taps[index].source : (hn_span){index, 1};
    const size_t height = b->job->plan.window.height;
    return (hn_span){b->reversed ? height - span.first - span.count : span.first, span.count};
}

static size_t end_of(hn_span span) {
    return span.first + span.count;
}

static hn_picture held(const banding *b, size_t first, size_t end) {
    const size_t width = b->job->plan.window.width;
    return hn_picture_cut(b->rows,
                          (hunch_region){b->source.left, first - b->first, width, end - first});
}

static void read_more(banding *b, size_t keep_from) {
    const size_t first = hn_least(keep_from, b->end);
    memmove(b->rows.data, hn_picture_at(b->rows, 0, first - b->first),
            (b->end - first) * (size_t)b->rows.y_step);
    const size_t end = hn_least(first + b->rows.height, b->job->plan.window.height);
    b->source.read(
        b->source.decoder,
        hn_picture_cut(b->rows, (hunch_region){0, b->end - first, b->rows.width, end - b->end}));
    b->first = first;
    b->end = end;
}

static hunch_status make_lines(const banding *b, hn_span lines, hunch_error *error) {
    hn_plan plan = b->job->plan;
    const size_t first = b->needed[lines.first];
    size_t end = 0;
    for (size_t line = lines.first; line < end_of(lines); line++) {
        end = hn_most(end, end_of(rows_of(b, line)));
    }
    const size_t index = b->reversed ? b->axis->count - end_of(lines) : lines.first;
    for (size_t i = 0; b->axis->taps && i < lines.count; i++) {
        b->taps[i] = b->axis->taps[index + i];
        b->taps[i].source.first -= b->reversed ? plan.window.height - end : first;
    }
    *(plan.transposed ? &plan.x : &plan.y) =
        (hn_axis){{0, end - first}, lines.count, b->axis->taps ? b->taps : NULL};
    *(plan.transposed ? &plan.placed.x : &plan.placed.y) += index;
    *(plan.transposed ? &plan.placed.width : &plan.placed.height) = lines.count;
    return hn_image_resize_part(&plan, held(b, first, end), b->job->picture, error);
}

static hunch_status resize_in_bands(banding *b, hunch_error *error) {
    HN_TRY(hn_image_make_result(b->job, b->rows, &b->job->picture, error));
    for (hn_span lines = {0}; lines.first < b->axis->count; lines = (hn_span){end_of(lines), 0}) {
        read_more(b, b->needed[lines.first]);
        while (end_of(lines) < b->axis->count && end_of(rows_of(b, end_of(lines))) <= b->end) {
            lines.count++;
        }
        HN_TRY(lines.count ? make_lines(b, lines, error) : HUNCH_OK);
    }
    b->job->resized = true;
    return HUNCH_OK;
}

static hunch_status fingerprint_in_bands(banding *b, hunch_error *error) {
    while (b->end < b->job->plan.window.height) {
        read_more(b, b->end);
        HN_TRY(hn_fingerprint_add(b->job->fingerprint, held(b, b->first, b->end), 0, 16, error));
    }
    return HUNCH_OK;
}

hunch_status hn_image_read_rows(hn_image_job *job, hn_row_source source, hunch_error *error) {
    const hn_plan *plan = &job->plan;
    banding b = {job, source, plan->transposed ? &plan->x : &plan->y,
                 plan->transposed ? plan->mirror_x : plan->mirror_y, .rows = source.layout};
    HN_TRY(HN_ALLOC(&job->arena, b.needed, b.axis->count + 1, error));
    size_t height = hn_most(1, BAND_BYTES / (size_t)b.rows.y_step);
    b.needed[b.axis->count] = plan->window.height;
    for (size_t line = b.axis->count; line-- > 0;) {
        b.needed[line] = hn_least(b.needed[line + 1], rows_of(&b, line).first);
        // Half as much again as a line needs, so that a band makes several.
        height = hn_most(height, (end_of(rows_of(&b, line)) - b.needed[line]) * 3 / 2);
    }
    b.rows.height = hn_least(height, plan->window.height);
    HN_TRY(HN_ALLOC(&job->arena, b.rows.data, b.rows.height * (size_t)b.rows.y_step, error));
    if (job->fingerprint) {
        return fingerprint_in_bands(&b, error);
    }
    if (b.rows.height < plan->window.height) {
        HN_TRY(HN_ALLOC(&job->arena, b.taps, b.axis->count, error));
        return resize_in_bands(&b, error);
    }
    read_more(&b, 0);
    job->picture = held(&b, 0, b.end);
    return HUNCH_OK;
}

static void copy_rows(void *context, hn_picture rows) {
    hn_picture *left = context;
    hn_picture_copy(*left, rows);
    left->data = hn_picture_at(*left, 0, rows.height);
}

hunch_status hn_image_copy_rows(hn_image_job *job, hn_picture whole, hunch_error *error) {
    hn_picture window = hn_picture_cut(whole, job->plan.window);
    hn_picture layout = window;
    layout.y_step = (ptrdiff_t)layout.width * layout.x_step;
    return hn_image_read_rows(job, (hn_row_source){copy_rows, &window, layout, 0}, error);
}

hunch_status hn_image_check_memory(size_t size, const char *what, hunch_error *error) {
    const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return size <= memory / 2
               ? HUNCH_OK
               : hn_fail(error, HUNCH_ERROR_LIMIT,
                         "this %s image needs %zu MiB, over half of the machine's memory; save it "
                         "as a plain one, or smaller",
                         what, size / HN_MIB);
}
