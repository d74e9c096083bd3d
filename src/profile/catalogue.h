/* The figures that a profile can hold, and the settings that each depends on. */
#pragma once

#include "base/option.h"
#include "result/finding.h"

/* After the first two, each is the kind of run that measures its figures. */
enum section {
	SECTION_IDENTITY,
	SECTION_RECORDING,
	SECTION_CACHEMAP,
	SECTION_SWEEP,
	SECTION_RECOVER,
	SECTION_ZONES,
	SECTION_IOPS,
	N_SECTIONS,
};

extern const char *const section_names[N_SECTIONS];

enum figure_id {
	FIGURE_CAPACITY,
	FIGURE_LOGICAL_BLOCK,
	FIGURE_PHYSICAL_BLOCK,
	FIGURE_ROTATION_RATE,
	FIGURE_SCT_VERSION,
	FIGURE_SCT_HISTORY,
	FIGURE_PHY_COUNTERS,
	FIGURE_RECORDING,
	FIGURE_CACHE_BYTES,
	FIGURE_CACHE_WRITES,
	FIGURE_JOURNAL_PERIOD,
	FIGURE_RATE_BEFORE,
	FIGURE_RATE_AFTER,
	FIGURE_WORST_STALL,
	FIGURE_SWEEP_CACHE_BYTES,
	FIGURE_MAP_ENTRIES,
	FIGURE_JOURNAL_SLOTS,
	FIGURE_RECOVERY_TIME,
	FIGURE_BAND_BYTES,
	FIGURE_CACHE_LOCATION,
	FIGURE_OUTER_RATE,
	FIGURE_RATE_AT,
	FIGURE_INNER_RATE,
	FIGURE_MEAN_RATE,
	FIGURE_FULL_READ_TIME,
	FIGURE_IOPS_AT_DEPTH,
	FIGURE_RPM,
	FIGURE_SEEK_MEAN,
	FIGURE_SEEK_FULL,
	N_FIGURES,
};

enum {
	FIGURE_EXACT = 1 << 0,       /* every unit of a model has the same */
	FIGURE_HEADLINE = 1 << 1,    /* a check that cannot compare it is inconclusive */
	FIGURE_NEEDS_CLEAN = 1 << 2, /* depends on the room that the cache had at the start */
	FIGURE_NOT_LEARNT = 1 << 3,  /* too noisy, or it repeats another */
	FIGURE_NUMBERED = 1 << 4,    /* the name goes on with a number: "iops_depth8" */
	FIGURE_ID_LIST = 1 << 5,     /* its value is a word as id_list_text() makes it */
};

struct figure_type {
	enum section section;
	const char *name;
	enum unit unit;
	unsigned flags;
	const char *fact_path;    /* for identity: where identify and health give it */
	const char *const *words; /* for a figure that is one of these, and no number */
	const char *counted;      /* what it counts, where its name does not say */
};

extern const struct figure_type figure_types[N_FIGURES];

enum condition {
	WHEN_CHUNK,
	WHEN_PATTERN,
	WHEN_SYNC,
	WHEN_DATA,
	WHEN_DEPTH,
	WHEN_WRITE_CACHE,
	WHEN_STREAMING,
	WHEN_BLOCK,
	WHEN_WRITE,
	WHEN_SPAN, /* 0 is the whole drive */
	N_CONDITIONS,
};

struct condition_type {
	const char *key;      /* in a figure's "when", and in a run's settings */
	unsigned sections;    /* a bit for each that it applies to */
	struct option option; /* its name follows "when_" in a profile; the field is at offset 0 */
};

extern const struct condition_type condition_types[N_CONDITIONS];

bool condition_applies(enum condition condition, enum section section);
