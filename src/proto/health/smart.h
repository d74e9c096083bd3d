/* The SMART data and threshold pages, and the requests that fetch health pages. */
#pragma once

#include "proto/ata_codes.h"
#include "proto/sat.h"

#define SMART_MOST_ATTRIBUTES 30

enum smart_feature {
	SMART_READ_DATA = 0xd0,
	SMART_READ_THRESHOLDS = 0xd1,
	SMART_EXECUTE_OFFLINE = 0xd4,
	SMART_READ_LOG = 0xd5,
	SMART_WRITE_LOG = 0xd6,
	SMART_RETURN_STATUS = 0xda,
};

/* LBA high and mid, as RETURN STATUS answers. Every SMART command carries the first. */
enum { SMART_STATUS_PASSED = 0xc24f, SMART_STATUS_FAILING = 0x2cf4 };

enum page_state { PAGE_SOUND, PAGE_BLANK, PAGE_BAD_CHECKSUM };

enum { SMART_FLAG_PREFAILURE = 1 };

struct smart_attribute {
	uint8_t id, value, worst;
	uint16_t flags;
	uint64_t raw;  /* 48 bits */
	int threshold; /* -1 when there is none */
};

enum smart_failure { SMART_NEVER_FAILED, SMART_FAILED_BEFORE, SMART_FAILING_NOW };

struct smart_data {
	uint16_t revision;
	uint8_t self_test_status;
	bool offers_self_test;
	unsigned short_test_minutes, long_test_minutes;
	size_t n_attributes;
	struct smart_attribute attributes[SMART_MOST_ATTRIBUTES];
};

struct ata_request smart_request(enum smart_feature feature, uint8_t lba_low, uint16_t n_pages);
struct ata_request read_log_ext_request(uint8_t address, uint8_t page);

/* Of 512 bytes that end in a checksum. Blank is all zeros or all ones. */
enum page_state smart_page_state(const uint8_t *page);
/* Both pages have 512 bytes; `thresholds` may be NULL. */
void smart_data_decode(const uint8_t *page, const uint8_t *thresholds, struct smart_data *data);
enum smart_failure smart_attribute_failure(const struct smart_attribute *attribute);
