/* Decodes how a drive divides its blocks: into zones, and among actuators. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ZONE_REPORT_HEADER_BYTES = 64, ZONE_REPORT_ENTRY_BYTES = 64, N_ZONE_CODES = 16 };

/* The sum of one or more replies to REPORT ZONES. It starts as zeros. */
struct zone_summary {
	uint64_t n_blocks; /* of the whole drive */
	uint64_t next_lba; /* where the zones counted so far end */
	uint64_t n_zones;
	uint64_t smallest_blocks, largest_blocks;
	uint64_t n_of_type[N_ZONE_CODES], n_in_condition[N_ZONE_CODES];
	uint64_t n_non_sequential;
};

/* Adds the zones that follow on from `next_lba`. False when the reply holds none. */
bool zone_summary_add(struct zone_summary *summary, const uint8_t *reply, size_t length);
/* As JSON keys; NULL for a code that the standard reserves. */
const char *zone_type_key(unsigned code);
const char *zone_condition_key(unsigned code);

enum { MOST_ACTUATORS = 14 }; /* as many as one page of the ATA log holds */

/* The blocks that each actuator serves, in rising order. */
struct actuator_ranges {
	size_t count;
	struct {
		uint64_t first_lba, n_blocks;
	} ranges[MOST_ACTUATORS];
};

/* ATA log 47h and VPD page B9h. Ranges that are empty, overlap or overflow give a count of 0. */
struct actuator_ranges actuator_log_decode(const uint8_t *page, size_t length);
struct actuator_ranges actuator_vpd_decode(const uint8_t *page, size_t length);
