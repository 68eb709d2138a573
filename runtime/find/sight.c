#include "runtime/find/sight.h"

#include <math.h>

typedef struct shares {
    double across, down; // Of the backbone's input.
} shares;

static double place(double share, hn_stretch stretch, size_t length) {
    return round(fmin(fmax(stretch.start + share * stretch.length, 0), (double)length) * 10) / 10;
}

static size_t hottest(const float *map, size_t cells) {
    size_t best = 0;
    for (size_t i = 1; i < cells; i++) {
        best = map[i] > map[best] ? i : best;
    }
    return best;
}

// The middle of the hottest cell, drawn towards the hotter of its neighbours.
static shares peak_of(const float *map, size_t rows, size_t columns) {
    const size_t best = hottest(map, rows * columns);
    const size_t row = best / columns;
    const size_t column = best % columns;
    shares sum = {0};
    double total = 0;
    for (size_t y = row ? row - 1 : 0; y <= row + 1 && y < rows; y++) {
        for (size_t x = column ? column - 1 : 0; x <= column + 1 && x < columns; x++) {
            const double weight = fmax(map[y * columns + x], 1e-30);
            sum.across += weight * ((double)x + 0.5) / (double)columns;
            sum.down += weight * ((double)y + 0.5) / (double)rows;
            total += weight;
        }
    }
    return (shares){sum.across / total, sum.down / total};
}

// A flipped image's are turned back.
static hunch_maps copy_maps(const hunch_engine *engine, const float *from, float *to) {
    const size_t rows = engine->model->map_rows;
    const size_t columns = engine->model->map_columns;
    const hn_stretch across = engine->loaded.across;
    for (size_t q = 0; q < engine->model->question_count; q++) {
        const float *map = from + q * rows * columns;
        const float peak = fmaxf(map[hottest(map, rows * columns)], 1e-30F);
        for (size_t y = 0; y < rows; y++) {
            for (size_t x = 0; x < columns; x++) {
                const float value = map[y * columns + (across.length < 0 ? columns - 1 - x : x)];
                to[(q * rows + y) * columns + x] = fminf(fmaxf(value / peak, 0), 1);
            }
        }
    }
    return (hunch_maps){.values = to,
                        .rows = rows,
                        .columns = columns,
                        .x = across.start + fmin(across.length, 0),
                        .y = engine->loaded.down.start,
                        .width = fabs(across.length),
                        .height = engine->loaded.down.length};
}

void hn_engine_sight(hunch_engine *engine, size_t index) {
    const hunch_model *model = engine->model;
    const size_t cells = model->map_rows * model->map_columns;
    const float *visible = hn_engine_extra(engine, HN_EXTRA_VISIBLE);
    const float *where = hn_engine_extra(engine, HN_EXTRA_WHERE);
    const float *maps = hn_engine_extra(engine, HN_EXTRA_MAPS);
    if (!visible && !maps) {
        return;
    }
    hunch_sighting *sightings = engine->sightings + index * model->question_count;
    for (size_t q = 0; q < model->question_count; q++) {
        const shares at = visible ? (shares){where[2 * q], where[2 * q + 1]}
                                  : peak_of(maps + q * cells, model->map_rows, model->map_columns);
        sightings[q] = (hunch_sighting){
            .visible = visible ? round(1e4 / (1 + exp(-(double)visible[q]))) / 1e4 : 1,
            .x = place(at.across, engine->loaded.across, engine->loaded.upright.width),
            .y = place(at.down, engine->loaded.down, engine->loaded.upright.height),
        };
    }
    engine->subjects[index].sightings = sightings;
    if (maps) {
        engine->maps[index] =
            copy_maps(engine, maps, engine->map_values + index * model->question_count * cells);
        engine->subjects[index].maps = &engine->maps[index];
    }
}
