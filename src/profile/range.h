/* The values of figures as a profile writes them. */
#pragma once

#include "profile/catalogue.h"

/*
 * Sets "value" for a word or a list, else "low" and "high" from "A", "A .. B", "A .." or ".. B".
 * "to" and a dash may stand for the dots.
 */
MUST_CHECK int range_parse(const struct figure_type *type, const char *text, struct node figure,
                           struct error *err);
/* The reverse, with a range rounded outwards to four digits. */
void range_format(struct node figure, char *out, size_t size);
