/*
 * Profiles: what the units of a model should do (docs/profiles.md). In a tree, a profile is
 * {model, firmware, description, path, simulated, figures: [{section, name, value | low, high,
 * origin, source, units, verified, when: {...}}]}.
 */
#pragma once

#include "base/lines.h"
#include "result/tree.h"

#define PROFILE_FORMAT_VERSION 1

MUST_CHECK int profile_read(struct lines *lines, struct node profile, struct error *err);
MUST_CHECK int profile_load(const char *path, struct node profile, struct error *err);
MUST_CHECK int profile_save(struct node profile, const char *path, struct error *err);

/* "published", "published, unverified", "measured, 8 units". */
void profile_origin_text(char *out, size_t size, struct node figure);
/* For showing: gives each figure "expected_text", "when_text" and "origin_text". */
void profile_add_texts(struct node profile);
