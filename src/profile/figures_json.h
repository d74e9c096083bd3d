/* The parts of a figure, to and from JSON. */
#pragma once

#include "profile/figures.h"

/* A word is borrowed from the tree. What is missing, or no scalar, is not read. */
struct value value_from_json(struct node node, const char *path);
/* Writes nothing for a value that was not read. */
void value_to_json(struct value value, struct node out, const char *key);

/* Writes "section" and "name". */
void figure_name_to_json(const struct figure *figure, struct node out);
/* Reads them. False for an unknown figure. */
bool figure_name_from_json(struct node node, struct figure *figure);
/* Writes "value", "low" and "high". */
void figure_values_to_json(const struct figure *figure, struct node out);
void figure_values_from_json(struct node node, struct figure *figure);

/* If both are lists of ids, writes those that `b` has "added" and "removed". */
void id_changes_to_json(const struct figure *a, const struct figure *b, struct node out);

/* Writes "when". */
void conditions_to_json(const struct conditions *when, struct node out);
/* Reads "when". False if it holds an unknown setting. */
bool conditions_from_json(struct node node, struct conditions *when);
/* Adds a row to a comparison's "figures". */
void figure_change_to_json(const struct figure *a, const struct figure *b, bool within_noise,
                           struct node result);
