/*
 * smartctl's output as a stand-in for a drive. Text is first brought into the form of smartctl's
 * JSON; from that form come the identity, and the pages that src/health decodes for a live drive.
 */
#pragma once

#include "base/lines.h"
#include "drive/identity.h"
#include "health/health.h"
#include "result/tree.h"

#define SMARTCTL_LARGEST_FILE (32 * MIB)
#define SMARTCTL_LARGEST_JSON (2 * MIB)
#define SMARTCTL_MOST_REPORTS 1000

/* The parts of a text report, in the order in which smartctl prints those of either protocol. */
enum smartctl_section {
	PART_NONE,
	PART_IDENTITY,
	PART_STATUS,
	PART_GENERAL,
	PART_ATTRIBUTES,
	PART_ERRORS,
	PART_SELF_TESTS,
	PART_SELECTIVE,
	PART_SCT,
	PART_STATISTICS,
	PART_DEFECTS,
	PART_SCAN,
	PART_PHY,
	PART_FARM,
	N_PARTS
};

/* How much of a text report is there. The sets have a bit for each section. */
struct smartctl_extent {
	unsigned seen, whole, damaged;
	bool extended;        /* it has lines that -x prints and -a does not */
	bool last_number_cut; /* perhaps: the text ends in a figure, with no line end */
};

/* What smartctl said about one drive. */
struct smartctl_report {
	struct tree *facts; /* under the keys of smartctl's JSON; untrusted */
	size_t line;        /* where it starts in its file */
	bool is_text;
	bool joined; /* from several runs of smartctl, with nothing to show that the drive is one */
	struct smartctl_extent extent;
};

struct smartctl_file {
	char name[256];
	struct smartctl_report *reports;
	size_t count, capacity;
};

/* Whether these first bytes of a file look like smartctl's output. */
MUST_CHECK int smartctl_recognize(const void *bytes, size_t length, bool *found, struct error *err);
/* Finding no report is an error. `file` starts as zero, and needs cleaning up in any case. */
MUST_CHECK int smartctl_read(struct lines *lines, struct smartctl_file *file, struct error *err);
void smartctl_file_cleanup(struct smartctl_file *file);

/* Fails with the reason for a report of no use: NVMe, a RAID volume, or only an error message. */
MUST_CHECK int smartctl_identity(const struct smartctl_report *report, struct identity *identity,
                                 struct error *err);
/* Whether that fails for the last of those reasons, as it does for a dead drive. */
bool smartctl_is_empty(const struct smartctl_report *report);
/* As health_examine(). What the report lacks is a gap; one that may be cut short leaves no pass. */
MUST_CHECK int smartctl_health(const struct smartctl_report *report,
                               const struct identity *identity, struct health *health,
                               struct error *err);

/* As identity_describe(), but for what the report does not say. */
void smartctl_describe_drive(const struct smartctl_report *report, const struct identity *identity,
                             struct node out);
/* The standards, switches and zones that `identify` adds to that, and a note on what is lacking. */
void smartctl_describe_features(const struct smartctl_report *report,
                                const struct identity *identity, struct node out);
/* "smartctl_report", and notes on where the facts come from. */
void smartctl_describe_origin(const struct smartctl_report *report, struct node out);
/* As health_to_json(), without the fields that were only filled to make a page whole. */
void smartctl_describe_health(const struct smartctl_report *report, const struct health *health,
                              struct node out);
