// A table of cases: a CSV file of images or concept outputs, true labels and true answers.
//
//     hn_table table;
//     hn_table_read(model, path, HN_TABLE_TRUTH | HN_TABLE_INPUTS, &table, error);
//     hn_table_fill(&table, hn_run_batch, 0, progress, error); // From runtime/batch.h.
//     ... table.cases[i].outputs ...
//     hn_table_free(&table);
#ifndef HUNCH_POLICY_STUDY_TABLE_H
#define HUNCH_POLICY_STUDY_TABLE_H

#include "core/model/batch.h"
#include "policy/session/session.h"

enum {
    HN_TABLE_MAX_MIB = 1024,
    HN_TABLE_MAX_CASES = 10000000,
};

// The parts of a table that a reader needs. The other columns are not looked at.
enum {
    HN_TABLE_IMAGES = 1,  // `image`
    HN_TABLE_OUTPUTS = 2, // A `raw:` column for each concept.
    HN_TABLE_INPUTS = 4,  // The outputs if the table has them, or else the images.
    HN_TABLE_TRUTH = 8,   // `label`, a column for each concept, and any `certainty:` columns.
    // Lets a case be a description: one whose image has no subject, or whose `raw:` cells are
    // empty.
    HN_TABLE_DESCRIPTIONS = 16,
};

// Parts that were not read are zero.
typedef struct hn_case {
    const char *id;
    size_t line;
    const char *image;    // Ready to open.
    const float *outputs; // [concepts] Finite. NULL for a description.
    hn_truth truth;
} hn_case;

typedef struct hn_table {
    const hunch_model *model;
    const char *path;
    hn_case *cases;
    size_t count;                           // At least 1.
    bool has_certainties, has_descriptions; // The second is whether it may.
    hn_arena arena;
} hn_table;

// `parts` is a sum of the flags above. The model needs only its names, and must outlive the table,
// as must `path`. A failure leaves the table zeroed.
hunch_status hn_table_read(const hunch_model *model, const char *path, unsigned parts,
                           hn_progress progress, hn_table *table, hunch_error *error);

// Gives the cases their outputs from their images, unless they have them.
hunch_status hn_table_fill(hn_table *table, hn_batch_runner *run, size_t threads,
                           hn_progress progress, hunch_error *error);

// Writes a table that has its truth and outputs, so that it reads back exactly, without the images.
hunch_status hn_table_save(const hn_table *table, const char *path, hunch_error *error);

// Accepts a zeroed table.
void hn_table_free(hn_table *table);

// Starts a session on a case, which is valid and so cannot be refused.
void hn_case_start(const hn_case *c, hunch_session *session);

// The true value of a question's concept `i`: 0 or 1, or a grade's level. The answer is not
// "cannot tell".
double hn_answer_value(const hunch_question *question, hunch_answer answer, size_t i);

#endif
