/* The figures that a profile can hold, and the settings under which two of them compare. */
#pragma once

#include "base/option.h"
#include "result/finding.h"

enum figure_form { FORM_QUANTITY, FORM_WORD, FORM_ID_LIST };

enum {
	FIGURE_EXACT = 1 << 0,       /* every unit of a model has the same */
	FIGURE_HEADLINE = 1 << 1,    /* a check that cannot compare it is inconclusive */
	FIGURE_NEEDS_CLEAN = 1 << 2, /* depends on the room that the cache had at the start */
	FIGURE_NOT_LEARNT = 1 << 3,  /* too noisy, or it repeats another */
	FIGURE_NUMBERED = 1 << 4,    /* the name goes on with a number: "iops_depth8" */
};

struct figure_type {
	const char *section; /* "identity", "recording", or the kind of run that measures it */
	const char *name;
	enum figure_form form;
	enum unit unit;
	unsigned flags;
	const char *fact_path;    /* for identity: where identify and health give it */
	const char *const *words; /* for FORM_WORD */
};

/* Ends with a NULL section. */
extern const struct figure_type figure_types[];

/* `*number` is that of a numbered figure and may be NULL. Returns NULL for an unknown name. */
const struct figure_type *figure_type_find(const char *section, const char *name, uint64_t *number);
/* The type of a figure in a tree, by its "section" and "name". */
const struct figure_type *figure_type_of(struct node figure);

struct condition {
	const char *sections; /* those it applies to, each between blanks */
	struct option option; /* its name follows "when_" in a profile; the field is at offset 0 */
	const char *key;      /* in a figure's "when", and in a run's settings */
};

/* Ends with NULL sections. A "span_bytes" of 0 is the whole drive. */
extern const struct condition conditions[];

bool condition_applies(const struct condition *condition, const char *section);
/* Whether the measured figure's "when" holds everything that `wanted` states. */
bool conditions_met(struct node wanted, struct node measured);
/* "chunk 32 MiB, sync each"; with `unlike` present, only what differs from it. */
void conditions_text(char *out, size_t size, struct node when, struct node unlike);

/* A figure's "value", or else its range: "30 GiB to 34 GiB", "at least 140 MB/s". */
void figure_text(char *out, size_t size, struct node figure);
/* The canonical form of a list of ids: ascending, "0x0001 0x000a". Sorts `ids`. */
void id_list_text(char *out, size_t size, double *ids, size_t n_ids);
