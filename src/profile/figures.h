/* A figure: one value or range of the catalogue, with the settings under which it holds. */
#pragma once

#include "base/units.h"
#include "profile/catalogue.h"
#include "profile/value.h"

enum { MOST_IDS = 128, LONGEST_FIGURE_TEXT = MOST_IDS * 8 };

/* Start from zero. */
struct conditions {
	struct value values[N_CONDITIONS];
	uint8_t order[N_CONDITIONS], count; /* of those that were set, which is how they are printed */
};

void conditions_set(struct conditions *when, enum condition condition, struct value value);
/* Whether `measured` holds everything that `wanted` states. */
bool conditions_met(const struct conditions *wanted, const struct conditions *measured);
/* "chunk 32 MiB, sync each". Unless `unlike` is NULL, only what differs from it. */
void conditions_format(char *out, size_t size, const struct conditions *when,
                       const struct conditions *unlike);

struct figure {
	enum figure_id id; /* its unit is in figure_types[id] */
	uint64_t number;   /* of a numbered figure: the percentage or the depth */
	struct conditions when;
	struct value value, low, high; /* the ends of a 95% interval, or of a profile's range */
	/* The rest is for a measured figure. Texts are borrowed, and may be NULL. */
	enum finding_state state;
	const char *why;
	const char *disqualified; /* why it is not the drive's own */
	bool in_doubt;            /* as finding_smr_is_in_doubt() */
	bool maybe_dirty;         /* it needs an empty cache, and the run may not have had one */
};

/* Sets `id` and `number` by a name such as "iops_depth8". False for an unknown name. */
bool figure_find(const char *section, const char *name, struct figure *figure);
struct short_text figure_name(const struct figure *figure);
const char *figure_section_name(const struct figure *figure);
bool figure_has_flag(const struct figure *figure, unsigned flag);
/* The same quantity, under whatever settings. */
bool figure_same_name(const struct figure *a, const struct figure *b);
/* Whether it has a value that is the drive's own and can be set against others. */
bool figure_is_comparable(const struct figure *figure);
/* Its value, or else its range: "30 GiB to 34 GiB", "at least 140 MB/s". */
void figure_text(char *out, size_t size, const struct figure *figure);
/* The canonical form of a list of ids: ascending, "0x0001 0x000a". Sorts `ids`. */
void id_list_text(char *out, size_t size, double *ids, size_t n_ids);
