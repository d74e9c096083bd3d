/* Verdicts, from what a drive's dossier holds and nothing else. */
#pragma once

#include "result/tree.h"
#include "result/verdict.h"

/* Adds {cause, verdict, text} to the row's "concerns", unless it is there. A pass is a note. */
void concern_raise(struct node row, enum verdict verdict, const char *cause, const char *text, ...)
    PRINTF_LIKE(4, 5);

/* Raises the concerns that one drive gives by itself: policy, health, stages and profile. */
void judge_drive(struct node plan, struct node dossier, struct node row);
/* Whether more stages could no longer get the drive accepted, or cannot run on it. */
MUST_CHECK int judge_is_settled(struct node plan, struct node dossier, bool *settled,
                                struct error *err);
/* Turns the row's "concerns" into "verdict", "reasons" and "notes". */
void judge_conclude(struct node row);

/* judge_identity.c: what the policy and the published facts say to a drive's identity. */
void judge_identity(struct node policy, struct node dossier, struct node row);
/* Sets "recording" where it was measured. */
void judge_recording(struct node plan, struct node dossier, struct node row);
/* Whether the drive declares itself SMR, or its profile or the model list has it so. */
bool model_is_known_smr(struct node dossier);

/* judge_health.c: the readings, and what grew between them. */
void judge_health(struct node policy, struct node dossier, struct node row);

/*
 * peers.c: holds each of the array `rows` against the other units of its model, by its "speeds"
 * and "recording", and appends each model's spread to the array `models`.
 */
MUST_CHECK int judge_peers(struct node rows, struct node models, struct error *err);
/* What people call one of a row's "speeds". */
void speed_label(char *out, size_t size, const char *name);
