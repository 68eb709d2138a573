// The inside of a model. The loader fills it from a file, and the converter from a manifest.
#ifndef HUNCH_CORE_MODEL_MODEL_H
#define HUNCH_CORE_MODEL_MODEL_H

#include "core/arena.h"
#include "core/file.h"
#include "hunch/model.h"

enum {
    HN_FORMAT_VERSION = 2,
    HN_MAX_QUESTIONS = 4096,
    HN_MAX_CONCEPTS = 16384,
    HN_MAX_LABELS = 100000,
    HN_MAX_MULTILABELS = 64, // A set of them is a bit for each.
    HN_LONGEST_NAME = 1000,  // Bytes.
    HN_MAX_HEAD_LAYERS = 16,
    HN_MAX_INPUT_SIDE = 4096, // Pixels, after the resize.
    HN_GRID_SIDE = 8,         // Of the blocks in which a picture's brightness is judged.
    HN_GRID_BLOCKS = HN_GRID_SIDE * HN_GRID_SIDE,
    HN_BOX_VALUES = 5, // Of a finder's row: a logit, and left, top, right and bottom as shares.
    HN_MAX_BOXES = 65536,
};

typedef enum hn_precision {
    HN_PRECISION_FP32,
    HN_PRECISION_FP16,
    HN_PRECISION_INT8,
    HN_PRECISION_COUNT,
} hn_precision;

// Pillow's filters of the same names.
typedef enum hn_filter {
    HN_FILTER_BILINEAR,
    HN_FILTER_BICUBIC,
    HN_FILTER_LANCZOS,
    HN_FILTER_BOX,
    HN_FILTER_NEAREST,
    HN_FILTER_COUNT,
} hn_filter;

// The DICOM attributes by which a model can say what images it is for.
typedef enum hn_tag {
    HN_TAG_MODALITY,
    HN_TAG_BODY_PART,
    HN_TAG_VIEW,
    HN_TAG_COUNT,
} hn_tag;

// The values that one of them may have. With none, it may have any.
typedef struct hn_codes {
    const char **codes;
    size_t count;
} hn_codes;

// From an image to the backbone's input, as torchvision's Resize, CenterCrop, ToTensor, Normalize.
typedef struct hn_preprocessing {
    size_t shorter_side;                // Resize so that the shorter side is this long,
    size_t resize_height, resize_width; // or to exactly this size, or, if all are 0, not at all.
    hn_filter filter;
    size_t height, width;  // The central crop, padded with black where the image is smaller.
    size_t channels;       // 1 or 3.
    float mean[3], std[3]; // For pixels scaled to 0..1.
    bool unwindowed; // A film's stored values are scaled to 0..1, and not shown as a viewer would.
    bool framed;     // A region is a subject's box, and is widened to a square as a finder's are.
    hn_codes expected[HN_TAG_COUNT];
    double min_age, max_age; // The patient's, in years. Each is 0 for no limit.
} hn_preprocessing;

// What the head takes for a concept. For a grade it always takes the z-scored value.
typedef enum hn_head_input {
    HN_HEAD_PROBABILITIES,
    HN_HEAD_LOGITS,
    HN_HEAD_VALUES, // Every question is a grade.
    // Three inputs a concept: its logit; whether an answer was no; and whether it was
    // yes. So an answer has weights of its own. No question is a grade.
    HN_HEAD_LOGITS_AND_ANSWERS,
    HN_HEAD_INPUT_COUNT,
} hn_head_input;

typedef enum hn_activation {
    HN_ACTIVATION_NONE,
    HN_ACTIVATION_RELU,
    HN_ACTIVATION_GELU, // The exact form, with erf.
    HN_ACTIVATION_SILU,
    HN_ACTIVATION_SIGMOID,
    HN_ACTIVATION_TANH,
    HN_ACTIVATION_COUNT,
} hn_activation;

typedef struct hn_layer {
    size_t inputs, outputs;
    const float *weights; // [inputs][outputs], so that what one input adds is one row.
    const float *bias;    // [outputs]
    hn_activation activation;
} hn_layer;

typedef struct hn_head {
    hn_head_input input;
    bool multilabel;
    hn_layer layers[HN_MAX_HEAD_LAYERS];
    size_t layer_count;
} hn_head;

#define HN_MAX_CONCEPT_INPUTS 3

// How many of the head's inputs each concept has. They lie together.
static inline size_t hn_concept_inputs(const hn_head *head) {
    return head->input == HN_HEAD_LOGITS_AND_ANSWERS ? HN_MAX_CONCEPT_INPUTS : 1;
}

// An array that may be absent, with a count of 0.
typedef struct hn_floats {
    const float *values;
    size_t count;
} hn_floats;

// What `convert --fit` measured. Each part may be absent, except that a head on logits needs the
// inputs that stand for answers before it can take one.
typedef struct hn_fit {
    hn_floats isotonic_in;   // Knots of the calibration of p: increasing, with lines between them,
    hn_floats isotonic_out;  // and the calibrated p at each.
    hn_floats temperature;   // One value, which divides the logits of the probabilities shown.
    hn_floats grade_spread;  // [concepts] The standard deviation of a grade's z-scored error.
    hn_floats false_input;   // [concepts] What a head on logits takes for a false concept,
    hn_floats true_input;    // and for a true one.
    hn_floats usual_outputs; // [concepts] For a head on logits and answers: their mean.
    hn_floats concept_rates; // [labels][concepts] The mean answer among a label's cases.
    hn_floats misfits;       // Evenly spaced quantiles of hn_misfit over the held-out cases.

    // Each label's cases as a cloud of the head's inputs. All three or none. See maths/clouds.h.
    hn_floats centres;     // [labels][concepts]
    hn_floats case_counts; // [labels]
    hn_floats scatter;     // [concepts][concepts] Cholesky's lower factor of their covariance.
} hn_fit;

// A network's outputs for the picture of runtime/check/known.h. Both parts may be absent.
typedef struct hn_known_answer {
    hn_floats outputs;
    hn_floats tolerance; // One value: the root mean square by which another CPU's may differ.
} hn_known_answer;

// What a backbone may give beside its concepts, as named outputs of its graph.
typedef enum hn_extra {
    HN_EXTRA_VISIBLE, // [questions] The logit that each one's part can be seen.
    HN_EXTRA_WHERE,   // [questions][x, y] Where it is, as shares of the input's sides.
    HN_EXTRA_SUBJECT, // One logit, that there is a subject at all. It checks the finder,
                      // or without one whether the picture is of the right kind.
    HN_EXTRA_MAPS,    // [questions][rows][columns] Where each was seen, over the whole input.
    HN_EXTRA_COUNT,
} hn_extra;

// Proposes boxes for the backbone to look into. It is in the model's precision.
typedef struct hn_finder {
    struct hn_graph *graph; // Gives [boxes][HN_BOX_VALUES]. NULL if the model has no finder.
    const char *finds;      // What a subject is called, such as "bird".
    double threshold;       // The least probability of a box that counts.
    hn_preprocessing preprocessing;
    hn_known_answer known;
} hn_finder;

// A model that this one takes the place of, and whose fitted policies and answers it can use.
typedef struct hn_forerunner {
    const char *fingerprint;   // As its answer files have it, in hexadecimal.
    hn_codes checksums;        // As its records have them.
    hn_codes concepts, labels; // Its names, each of which this model also has.
    // In place of those, for a model that was taught to make this one: how many labels it had. They
    // are this one's first, and its networks and questions are the same.
    size_t first_labels;
} hn_forerunner;

// See catalogue.h.
typedef struct hn_catalogue {
    hn_mapping names;
    hn_floats areas;
} hn_catalogue;

// A policy as its files hold it. A part that is absent has a size of 0.
typedef struct hn_policy_files {
    hn_mapping text, answers;
} hn_policy_files;

struct hunch_model {
    const char *name;
    const char *notice; // NULL if there is none.
    hunch_question *questions;
    size_t question_count;
    const char **concepts;
    size_t concept_count;
    const char **labels;
    size_t label_count;
    hn_catalogue catalogue;
    const struct hn_entry *entries; // [labels] NULL without a catalogue.
    bool keeps_origin;              // Its records say when, where and in what file a picture was.
    hunch_task task;
    hn_head head;
    hn_fit fit;
    hn_policy_files policy; // The default, unless there is a file at `policy_path`.
    hn_codes earlier;       // The checksums that it had before it was packed, as records name it.
    hn_forerunner *forerunners;
    size_t forerunner_count;

    struct hn_graph *graph; // NULL for a head-only model, and then the next five mean nothing.
    hn_precision precision;
    hn_preprocessing preprocessing;
    hn_known_answer known;
    hn_floats typical; // [HN_GRID_BLOCKS] The brightness of a usual input, row by row.
    hn_finder finder;
    size_t map_rows, map_columns; // 0 unless the backbone gives maps.

    const char *path;        // NULL unless it was opened from a file.
    const char *policy_path; // NULL if there is none beside that file.
    char checksum[17];
    hn_mapping file;

    // These come last, so that a model can be copied without them.
    void *_Atomic tables; // See hn_model_tables.
    hn_arena arena;       // Owns all of the above that does not point into the file.
};

// A backbone or a finder, for code that treats them alike.
typedef struct hn_network {
    struct hn_graph *graph;
    const hn_preprocessing *preprocessing;
} hn_network;

static inline hn_network hn_backbone_of(const hunch_model *model) {
    return (hn_network){model->graph, &model->preprocessing};
}

static inline hn_network hn_finder_of(const hunch_model *model) {
    return (hn_network){model->finder.graph, &model->finder.preprocessing};
}

// Whether exactly one of its labels is true of a case.
static inline bool hn_model_chooses(const hunch_model *model) {
    return model->label_count > 0 && !model->head.multilabel;
}

// How many things it decides for or against: each independent label, or the second of two.
static inline size_t hn_decision_count(const hunch_model *model) {
    return model->head.multilabel ? model->label_count : model->label_count == 2;
}

static inline size_t hn_decision_label(const hunch_model *model, size_t decision) {
    return model->head.multilabel ? decision : 1;
}

// The index of the question that a concept belongs to.
size_t hn_question_of_concept(const hunch_model *model, size_t concept);

// Whether a record that holds this checksum was made with the model's backbone and head.
bool hn_model_answers_to(const hunch_model *model, const char *checksum);

// The checksum that it had before it was ever packed or taught. Models that have it in common give
// the same outputs, so this is the one to ask the next three about.
const char *hn_model_root(const hunch_model *model);

// The forerunner that it was made with, or NULL.
const hn_forerunner *hn_model_forerunner(const hunch_model *model, const char *checksum);

// Whether its outputs are this backbone's: it was made with the model, before or after teaching.
bool hn_model_shares_outputs(const hunch_model *model, const char *checksum);

// Whether the model can carry on a case that was begun with that one: any of the above.
bool hn_model_takes_up(const hunch_model *model, const char *checksum);

// What policies work out from a finished model alone. The first caller's `make` gives it, in one
// block from malloc that the model then owns. Threads may race for it. NULL if memory runs out.
const void *hn_model_tables(const hunch_model *model, void *(*make)(const hunch_model *));

// The words for these in files and messages.
#define HN_KIND_COUNT (HUNCH_KIND_GRADE + 1)
#define HN_TASK_COUNT (HUNCH_TASK_MULTILABEL + 1)
extern const char *const hn_kind_names[HN_KIND_COUNT];
extern const char *const hn_task_names[HN_TASK_COUNT];
extern const char *const hn_precision_names[HN_PRECISION_COUNT];
extern const char *const hn_filter_names[HN_FILTER_COUNT];
extern const char *const hn_tag_names[HN_TAG_COUNT];
extern const char *const hn_head_input_names[HN_HEAD_INPUT_COUNT];
extern const char *const hn_extra_names[HN_EXTRA_COUNT];
extern const char *const hn_activation_names[HN_ACTIVATION_COUNT];

// To build a model: calloc it, fill in the fields with memory from its arena, and call these, in
// this order. Each checks every rule that the rest of the library relies on.

// Checks one question, and sets its concept count and, for yes_no, its options.
hunch_status hn_question_finish(hunch_question *question, hunch_error *error);

// Checks the name, the labels and the finished questions as a whole, and names the concepts.
hunch_status hn_model_finish_names(hunch_model *model, hunch_error *error);

// Checks the head and the fit against the concepts and labels, and sets the task.
hunch_status hn_model_finish_head(hunch_model *model, hunch_error *error);

// Checks the graphs' outputs, and makes the finder take images as the backbone does.
hunch_status hn_model_finish_networks(hunch_model *model, hunch_error *error);

// Checks that text for people is one line, and neither empty nor too long.
hunch_status hn_name_check(const char *text, const char *what, hunch_error *error);

hunch_status hn_codes_check(hn_codes codes, hn_tag tag, hunch_error *error);
hunch_status hn_preprocessing_check(const hn_preprocessing *preprocessing, hunch_error *error);

#endif
