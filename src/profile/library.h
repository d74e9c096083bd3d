/* The profiles at hand, and which one is a drive's. */
#pragma once

#include "result/tree.h"

/*
 * Appends all profiles to the array `profiles`, in the order of precedence: those in `folder`
 * (which may be NULL), the user's, the system's, the shipped ones. Each gets its "place".
 */
MUST_CHECK int profile_library_load(const char *folder, struct node profiles, struct error *err);
/* Whether the profile is for this model string, and this firmware where both give one. */
bool profile_matches(struct node profile, const char *model, const char *firmware);
/*
 * The profile for the drive of a result, or a missing node. Within one place, a profile that names
 * the firmware comes first. A simulated profile is never a real drive's.
 */
struct node profile_for(struct node profiles, struct node result);
/* Fills `profile` from a file, or else from the library by a model's name. */
MUST_CHECK int profile_named(const char *name, const char *folder, struct node profile,
                             struct error *err);
