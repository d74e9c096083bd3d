/* What each simulated model says about itself. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct persona_attribute {
	uint8_t id;
	uint16_t flags;
	uint8_t threshold;
};

struct persona_sct {
	uint16_t capabilities; /* IDENTIFY word 206; 0 for no SCT */
	uint16_t status_version, vendor_version;
	uint16_t history_size, sampling_minutes, logging_minutes;
	int8_t recommended_min, recommended_max, limit_min, limit_max;
	uint16_t recovery_deciseconds;
};

/* The lists end with 0. */
struct persona_model {
	const char *key, *name, *firmware;
	uint32_t oui;
	bool is_sas;
	uint16_t major_versions, minor_version, transport_version;
	uint8_t link_generation, form_factor;
	bool has_apm, has_aam;
	bool packs_raw_values; /* several fields in one raw value, as Seagate does */
	uint8_t best_value;    /* of a normalised attribute */
	uint16_t smart_revision;
	uint8_t short_test_minutes;
	double long_test_rate; /* bytes a second */
	struct persona_sct sct;
	const struct persona_attribute *attributes;
	const uint16_t *phy_counters;
	const uint8_t *statistics_pages; /* NULL for no such log */
};

/* Letter case does not matter. NULL when there is none. */
const struct persona_model *persona_model_find(const char *key);
