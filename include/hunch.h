// Hunch: concept bottleneck models on edge CPUs.
//
// A model and a policy never change while in use, so any number of threads may share them. An
// engine or a session serves one thread at a time. Free each object before those it was made from.
//
//     hunch_model_open("birds", &model, &error);
//     hunch_policy_load(model, NULL, &policy, &error);
//     hunch_engine_create(model, NULL, &engine, &error);
//     hunch_session_create(model, policy, &session, &error);
//
//     hunch_engine_run(engine, &(hunch_image){.path = "crow.jpg"}, &outputs, &error);
//     hunch_session_start(session, outputs, &error);
//     for (hunch_choice next; hunch_session_next(session, &next);) {
//         hunch_session_answer(session, next.question, ask_someone(next.question), &error);
//     }
//     puts(hunch_model_label(model, hunch_session_prediction(session).label));
//
// Give every structure an initialiser, as above. That zeroes any `reserved` space, from which later
// versions take new fields without changing its size. One that you hold and that has none is final.
// Any enumeration may gain values, so give a switch on one a default.
//
// The library never prints, exits, aborts on input or opens a socket.
#ifndef HUNCH_H
#define HUNCH_H

#include "hunch/base.h"
#include "hunch/decision.h"
#include "hunch/engine.h"
#include "hunch/finding.h"
#include "hunch/image.h"
#include "hunch/log.h"
#include "hunch/model.h"
#include "hunch/policy.h"
#include "hunch/record.h"
#include "hunch/session.h"
#include "hunch/subject.h"
#include "hunch/teach.h"
#include "hunch/text.h"

#endif
