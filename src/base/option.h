/*
 * Settings as tables. One table gives a command's flags, its help, the library's options and the
 * keys of a plan or a simulated drive, so they cannot drift apart.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum option_type {                    /* the field's type: */
	               OPTION_FLAG,       /* bool; takes no value, or yes/no */
	               OPTION_COUNT,      /* uint64_t */
	               OPTION_SIZE,       /* uint64_t, bytes */
	               OPTION_NUMBER,     /* double */
	               OPTION_RATE,       /* double, bytes a second */
	               OPTION_DURATION,   /* double, seconds */
	               OPTION_CHOICE,     /* an enum: the index into `choices` */
	               OPTION_TEXT,       /* const char *, borrowed from the caller; never empty */
	               OPTION_COUNT_LIST, /* struct option_list */
	               OPTION_SIZE_LIST,  /* struct option_list */
};

struct option_list {
	size_t count;
	uint64_t values[32];
};

/* A table ends with a row whose name is NULL. */
struct option {
	const char *name; /* without dashes: "zone-size" */
	enum option_type type;
	size_t offset;    /* of the field in the settings struct */
	const char *help; /* one line, naming the default */
	/* Bounds on what a user may give; a `max` of 0 is none. A default may lie outside them. */
	double min, max;
	const char *const *choices; /* ends with NULL */
	const char *value_name;     /* for help, where the type's own ("SIZE") says too little */
};

/* Letter case and '-' against '_' do not matter. NULL when there is none, or no table. */
const struct option *option_find(const struct option *table, const char *name);
/* Parses `value` (NULL for a bare flag) into the option's field. Errors do not name the option. */
MUST_CHECK int option_parse(const struct option *option, void *settings, const char *value,
                            struct error *err);
/* Both of the above, with errors that name the option and suggest one for a mistyped name. */
MUST_CHECK int option_set(const struct option *table, void *settings, const char *name,
                          const char *value, struct error *err);
/* What stands for the value in help: "SIZE", "each|fua|none"; empty for a flag. */
void option_value_name(const struct option *option, char *out, size_t size);
