/* What SMART attributes are called, and what their vendor-defined raw values mean. */
#pragma once

#include "proto/health/smart.h"

enum {
	ATTRIBUTE_REALLOCATED = 5,
	ATTRIBUTE_POWER_ON_TIME = 9,
	ATTRIBUTE_POWER_CYCLES = 12,
	ATTRIBUTE_REPORTED_UNCORRECTABLE = 187,
	ATTRIBUTE_AIRFLOW_TEMPERATURE = 190,
	ATTRIBUTE_TEMPERATURE = 194,
	ATTRIBUTE_PENDING = 197,
	ATTRIBUTE_OFFLINE_UNCORRECTABLE = 198,
	ATTRIBUTE_LINK_CRC = 199,
};

/* The conventions of one drive. */
struct attribute_dialect {
	bool solid_state;
	bool seagate;
	unsigned ticks_per_hour; /* the unit of power-on time */
};

/* The figures packed into one raw value. None where the value is the vendor's secret. */
struct raw_meaning {
	size_t n_parts;
	struct raw_part {
		const char *name; /* "count", "errors", "hours", "celsius"... */
		int64_t value;
	} parts[3];
};

/* `wwn` is in hex digits, or empty. */
struct attribute_dialect attribute_dialect_of(const char *model, const char *wwn, bool solid_state);
/* As smartctl names it for a drive that is not in its database. */
const char *attribute_name(uint8_t id, const struct attribute_dialect *dialect);
struct raw_meaning attribute_meaning(const struct smart_attribute *attribute,
                                     const struct attribute_dialect *dialect);
/* Whether a normalised value is one that drives leave the factory with. */
bool attribute_value_is_fresh(unsigned value);
/* Whether a drive whose power-on attribute has this normalised value can be so old. */
bool attribute_hours_possible(uint64_t hours, unsigned value);
