// A model: what it can be asked and what it can predict. Immutable.
//
// Every pointer that a model returns lives as long as the model. Text is UTF-8 without control
// characters.
#ifndef HUNCH_MODEL_H
#define HUNCH_MODEL_H

#include "hunch/base.h"

// What a search returns when there is no such question, option or label.
#define HUNCH_NOT_FOUND SIZE_MAX

// An answer holds a bit for each option.
#define HUNCH_MAX_OPTIONS 64

typedef struct hunch_model hunch_model;

typedef enum hunch_kind {
    HUNCH_KIND_YES_NO, // One concept. The options are "no" and "yes", in that order.
    HUNCH_KIND_ANY,    // A concept an option. Any number of them may be true, or none.
    HUNCH_KIND_ONE,    // A concept an option. Exactly one is true.
    HUNCH_KIND_GRADE,  // One regressed concept. The options are its levels, lowest first.
} hunch_kind;

typedef enum hunch_task {
    HUNCH_TASK_CLASSES,    // The head gives a logit a label.
    HUNCH_TASK_BINARY,     // The head gives one logit, that of the second of two labels.
    HUNCH_TASK_REGRESSION, // The head gives a value, and there are no labels.
    HUNCH_TASK_MULTILABEL, // The head gives a logit a label, and any number of labels may be true.
} hunch_task;

typedef struct hunch_option {
    const char *id;
    const char *text; // For people. Never NULL.
    double level;     // For a grade only.
} hunch_option;

// What a person answers in one go, and what a cost is set for.
typedef struct hunch_question {
    const char *id;
    const char *text; // For people. Never NULL.
    hunch_kind kind;
    const hunch_option *options;
    size_t option_count;
    size_t first_concept; // Its concepts are consecutive.
    size_t concept_count;
    double mean, std; // For a grade only: its output is (level - mean) / std.
} hunch_question;

// The backbone's outputs for one case: a logit or a z-scored grade for each concept.
typedef struct hunch_outputs {
    const float *values;
    size_t count;
} hunch_outputs;

// Reads a .hunch file and checks all of it. Nothing that happens to the file afterwards matters.
// A path without a slash, unless there is such a file, names an installed model: "birds".
HUNCH_API hunch_status hunch_model_open(const char *path, hunch_model **model, hunch_error *error);

// Accepts NULL.
HUNCH_API void hunch_model_free(hunch_model *model);

// The file that was opened.
HUNCH_API const char *hunch_model_path(const hunch_model *model);

// The policy.yaml beside that file, or beside the one that it links to. NULL if there was none.
HUNCH_API const char *hunch_model_policy_path(const hunch_model *model);

// Whether it has a policy of its own: that file, or else one that it carries inside it.
HUNCH_API bool hunch_model_has_policy(const hunch_model *model);

HUNCH_API const char *hunch_model_name(const hunch_model *model);
HUNCH_API hunch_task hunch_model_task(const hunch_model *model);

// What the model's maker wants shown with every result, such as a warning. NULL if nothing.
HUNCH_API const char *hunch_model_notice(const hunch_model *model);

// Sixteen hexadecimal digits that identify the file's contents.
HUNCH_API const char *hunch_model_checksum(const hunch_model *model);

// False for a head-only model, whose sessions start from outputs computed elsewhere.
HUNCH_API bool hunch_model_has_backbone(const hunch_model *model);

// What its finder looks for, such as "bird". NULL if it has none, and so takes an image as a whole.
HUNCH_API const char *hunch_model_finds(const hunch_model *model);

// Whether it says, for each question, if the part can be seen and where.
HUNCH_API bool hunch_model_sees_parts(const hunch_model *model);

// Whether it says so with a map for each question.
HUNCH_API bool hunch_model_has_maps(const hunch_model *model);

HUNCH_API size_t hunch_model_question_count(const hunch_model *model);
HUNCH_API size_t hunch_model_concept_count(const hunch_model *model);
HUNCH_API size_t hunch_model_label_count(const hunch_model *model);

// These return NULL for an index out of range. A concept is named "question::option", or just
// "question" for the kinds yes_no and grade.
HUNCH_API const hunch_question *hunch_model_question(const hunch_model *model, size_t index);
HUNCH_API const char *hunch_model_concept(const hunch_model *model, size_t index);
HUNCH_API const char *hunch_model_label(const hunch_model *model, size_t index);

// A label's other names, such as "Poecile atricapillus" and "bkcchi". NULL where it has none.
HUNCH_API const char *hunch_model_scientific_name(const hunch_model *model, size_t label);
HUNCH_API const char *hunch_model_code(const hunch_model *model, size_t label);

// These return an index, or HUNCH_NOT_FOUND with a message that suggests the nearest name. Letter
// case matters only between names that differ in nothing else. A label goes by any of its names.
HUNCH_API size_t hunch_model_find_question(const hunch_model *model, const char *id,
                                           hunch_error *error);
HUNCH_API size_t hunch_model_find_label(const hunch_model *model, const char *label,
                                        hunch_error *error);
HUNCH_API size_t hunch_question_find_option(const hunch_question *question, const char *id,
                                            hunch_error *error);

#endif
