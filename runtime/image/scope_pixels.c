// A picture is judged by the mean brightness of each block in a coarse grid. docs/images.md says
// how far real films lie from these limits.
#include <math.h>
#include <stdlib.h>

#include "runtime/image/scope.h"

enum {
    LEAST_SIDE = 64, // Smaller pictures have too few pixels in a block to tell noise by.
};

#define LEAST_DEVIATION 0.005 // Of the pixels.
#define LEAST_SPREAD 0.04     // Between the 10th and 90th percentiles of the blocks.
#define LEAST_STRUCTURE 0.05  // The share of the pixels' variance that lies between blocks.
#define MOST_OPPOSED (-0.3)   // The correlation with the model's typical picture.

typedef struct survey {
    double blocks[HN_GRID_BLOCKS];
    double mean, variance, coarse_variance;
} survey;

static survey survey_of(hn_picture picture) {
    const double white = hn_sample_white(picture.sample_size) * (double)picture.channels;
    survey s = {0};
    for (size_t b = 0; b < HN_GRID_BLOCKS; b++) {
        const hn_span across = hn_deal(picture.width, b % HN_GRID_SIDE, HN_GRID_SIDE);
        const hn_span down = hn_deal(picture.height, b / HN_GRID_SIDE, HN_GRID_SIDE);
        uint64_t sum = 0;
        uint64_t squares = 0;
        for (size_t y = down.first; y < down.first + down.count; y++) {
            for (size_t x = across.first; x < across.first + across.count; x++) {
                uint64_t value = 0;
                for (size_t c = 0; c < picture.channels; c++) {
                    value += hn_sample_get(hn_picture_at(picture, x, y), c, picture.sample_size);
                }
                sum += value;
                squares += value * value;
            }
        }
        const double count = (double)(across.count * down.count);
        s.blocks[b] = (double)sum / count / white;
        s.mean += s.blocks[b] / HN_GRID_BLOCKS;
        s.coarse_variance += s.blocks[b] * s.blocks[b] / HN_GRID_BLOCKS;
        s.variance += (double)squares / count / (white * white) / HN_GRID_BLOCKS;
    }
    s.variance -= s.mean * s.mean;
    s.coarse_variance -= s.mean * s.mean;
    return s;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Percentiles, so that a side marker or a label does not make a blank film look exposed.
static double spread_of(survey s) {
    qsort(s.blocks, HN_GRID_BLOCKS, sizeof *s.blocks, ascending);
    return s.blocks[HN_GRID_BLOCKS - 1 - HN_GRID_BLOCKS / 10] - s.blocks[HN_GRID_BLOCKS / 10];
}

// Within each row, so that how high the body lies in the frame counts for little.
static double likeness(const double *blocks, const float *typical) {
    double product = 0;
    double squares[2] = {0};
    for (size_t row = 0; row < HN_GRID_BLOCKS; row += HN_GRID_SIDE) {
        double means[2] = {0};
        for (size_t b = row; b < row + HN_GRID_SIDE; b++) {
            means[0] += blocks[b] / HN_GRID_SIDE;
            means[1] += typical[b] / HN_GRID_SIDE;
        }
        for (size_t b = row; b < row + HN_GRID_SIDE; b++) {
            product += (blocks[b] - means[0]) * (typical[b] - means[1]);
            squares[0] += pow(blocks[b] - means[0], 2);
            squares[1] += pow(typical[b] - means[1], 2);
        }
    }
    return product / (sqrt(squares[0] * squares[1]) + 1e-9);
}

static bool has_scope(const hunch_model *model) {
    const hn_preprocessing *p = &model->preprocessing;
    bool stated = p->min_age > 0 || p->max_age > 0 || model->typical.count;
    for (hn_tag tag = 0; tag < HN_TAG_COUNT; tag++) {
        stated |= p->expected[tag].count > 0;
    }
    return stated;
}

hunch_status hn_check_picture(const hn_image_job *job, const hunch_model *model,
                              hunch_error *error) {
    const hn_picture picture = hn_picture_cut(job->picture, job->plan.placed);
    const bool stated = has_scope(model);
    if ((!stated && model->label_count != 2) || picture.width < LEAST_SIDE ||
        picture.height < LEAST_SIDE) {
        return HUNCH_OK;
    }
    const survey s = survey_of(picture);
    const char *name = hn_image_name(job->image);
    const bool shapeless =
        spread_of(s) < LEAST_SPREAD || s.coarse_variance < LEAST_STRUCTURE * s.variance;
    if (stated ? shapeless : s.variance < LEAST_DEVIATION * LEAST_DEVIATION) {
        return hn_fail(error, HUNCH_ERROR_MISMATCH, "%s: the picture is blank, or only noise",
                       name);
    }
    const bool whole = job->image->region.width * job->image->region.height * 2 >=
                           job->plan.upright.width * job->plan.upright.height ||
                       !job->image->region.width;
    if (whole && model->typical.count && likeness(s.blocks, model->typical.values) < MOST_OPPOSED) {
        return hn_fail(error, HUNCH_ERROR_MISMATCH,
                       "%s: the picture looks inverted: it is dark where the model's are bright",
                       name);
    }
    return HUNCH_OK;
}
