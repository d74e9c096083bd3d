/* SCT: the status page, the temperature history and the key pages that ask for things. */
#pragma once

#include "proto/health/smart.h"

#define SCT_NO_TEMPERATURE (-128)
#define SCT_LONGEST_HISTORY 478

/* Offsets in the status page of what became of the last command. */
enum { SCT_STATUS_CODE = 14, SCT_STATUS_ACTION = 16, SCT_STATUS_FUNCTION = 18 };
enum { SCT_STILL_RUNNING = 0xffff };

/* Action 2 overwrites the disk, so a key page is only ever made from this list. */
enum sct_query { SCT_HISTORY, SCT_READ_LIMIT, SCT_WRITE_LIMIT, SCT_N_QUERIES };

/* Temperatures are in degrees Celsius, or SCT_NO_TEMPERATURE. */
struct sct_status {
	uint16_t format, vendor_version;
	uint8_t device_state;
	int current, power_cycle_min, power_cycle_max, lifetime_min, lifetime_max, operating_max;
	bool has_limit_counts;
	uint32_t n_over_limit, n_under_limit;
	uint16_t smart_status; /* 0 before ACS-4 */
};

struct sct_history {
	uint16_t format, sampling_minutes, logging_minutes, size, index;
	int operating_min, operating_max, limit_min, limit_max;
	int temperatures[SCT_LONGEST_HISTORY]; /* oldest first */
};

/* Every page here has 512 bytes. */
void sct_key_page(enum sct_query query, uint8_t *page);
/* Whether the status page reports that this query was the last, and went well. */
bool sct_status_confirms(const uint8_t *page, enum sct_query query);
/* False when the page has no known format. */
bool sct_status_decode(const uint8_t *page, struct sct_status *status);
bool sct_history_decode(const uint8_t *page, struct sct_history *history);
