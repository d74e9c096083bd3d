/* Judgements: "verdict" and its "reasons", an array of sentences. */
#pragma once

#include "result/tree.h"

/* In order of rank: the worst one wins. */
enum verdict { VERDICT_PASS, VERDICT_INCONCLUSIVE, VERDICT_FAIL };

const char *verdict_name(enum verdict verdict);
/* No verdict, or an unknown word, is inconclusive. */
enum verdict verdict_of(struct node judged);

/* Makes `judged` a judgement, at least as bad as `verdict`. */
void verdict_raise(struct node judged, enum verdict verdict);
/* The same, adding a reason. */
void verdict_add(struct node judged, enum verdict verdict, const char *reason, ...)
    PRINTF_LIKE(3, 4);
