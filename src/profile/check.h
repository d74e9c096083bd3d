/* Holds a result against a profile. */
#pragma once

#include "result/tree.h"

/*
 * Appends a row to the array `checks` for each figure that both have: {section, name, when,
 * verdict, compared, measured: {...}, expected: {...}, measured_text, expected_text, origin,
 * reason}. "compared" is false, and the verdict inconclusive, where the profile's figure cannot
 * judge this one: other settings, or a simulated or unverified figure and a real drive.
 * "reason" is a sentence, on every row but a pass.
 */
MUST_CHECK int profile_check_rows(struct node profile, struct node result, struct node checks,
                                  struct error *err);
/*
 * Makes `judged` a judgement of the result, with the rows in "checks". It is inconclusive when the
 * run's main figure, or everything it measured, could not be compared. `profile` may be missing.
 */
MUST_CHECK int profile_check(struct node profile, struct node result, struct node judged,
                             struct error *err);
