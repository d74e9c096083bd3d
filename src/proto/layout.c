#include "proto/layout.h"

#include <scsi/sg_unaligned.h>

#include "base/macros.h"
#include "proto/inquiry.h"

enum { RANGES_HEADER_BYTES = 64, RANGE_BYTES = 32 };

/* Keeps sizes in bytes within 63 bits at any block size. */
#define MOST_BLOCKS (UINT64_C(1) << 46)

bool zone_summary_add(struct zone_summary *summary, const uint8_t *reply, size_t length)
{
	uint64_t n_before = summary->n_zones;

	if (length < ZONE_REPORT_HEADER_BYTES || sg_get_unaligned_be64(reply + 8) >= MOST_BLOCKS)
		return false;
	if (!n_before)
		summary->n_blocks = sg_get_unaligned_be64(reply + 8) + 1;
	length = MIN(length, ZONE_REPORT_HEADER_BYTES + (uint64_t)sg_get_unaligned_be32(reply));

	for (size_t at = ZONE_REPORT_HEADER_BYTES; at + ZONE_REPORT_ENTRY_BYTES <= length;
	     at += ZONE_REPORT_ENTRY_BYTES) {
		const uint8_t *zone = reply + at;
		uint64_t blocks = sg_get_unaligned_be64(zone + 8);

		if (sg_get_unaligned_be64(zone + 16) != summary->next_lba || !blocks ||
		    blocks > summary->n_blocks - summary->next_lba)
			break;
		if (!summary->n_zones++ || blocks < summary->smallest_blocks)
			summary->smallest_blocks = blocks;
		summary->largest_blocks = MAX(summary->largest_blocks, blocks);
		summary->n_of_type[zone[0] & 0x0f]++;
		summary->n_in_condition[zone[1] >> 4]++;
		summary->n_non_sequential += zone[1] >> 1 & 1;
		summary->next_lba += blocks;
	}
	return summary->n_zones > n_before;
}

const char *zone_type_key(unsigned code)
{
	static const char *const keys[N_ZONE_CODES] = {
	    NULL,
	    "conventional",
	    "sequential_required",
	    "sequential_preferred",
	    "sequential_or_before",
	    "gap",
	};

	return keys[code % N_ZONE_CODES];
}

const char *zone_condition_key(unsigned code)
{
	static const char *const keys[N_ZONE_CODES] = {
	    "no_write_pointer",  "empty", "implicitly_open", "explicitly_open", "closed", "inactive",
	    [0xd] = "read_only", "full",  "offline",
	};

	return keys[code % N_ZONE_CODES];
}

static struct actuator_ranges decode_ranges(const uint8_t *page, size_t length, size_t count,
                                            uint64_t (*number_at)(const void *))
{
	struct actuator_ranges found = {0};
	uint64_t end = 0;

	if (count > MOST_ACTUATORS || RANGES_HEADER_BYTES + count * RANGE_BYTES > length)
		return found;
	for (size_t i = 0; i < count; i++) {
		const uint8_t *range = page + RANGES_HEADER_BYTES + i * RANGE_BYTES;
		uint64_t first = number_at(range + 8), blocks = number_at(range + 16);

		if (first < end || !blocks || first >= MOST_BLOCKS || blocks >= MOST_BLOCKS)
			return found;
		found.ranges[i].first_lba = first;
		found.ranges[i].n_blocks = blocks;
		end = first + blocks;
	}
	found.count = count;
	return found;
}

struct actuator_ranges actuator_log_decode(const uint8_t *page, size_t length)
{
	return decode_ranges(page, length, length ? page[0] : 0, sg_get_unaligned_le64);
}

struct actuator_ranges actuator_vpd_decode(const uint8_t *page, size_t length)
{
	size_t stated = 0;

	if (length >= RANGES_HEADER_BYTES && page[1] == VPD_PAGE_ACTUATORS)
		stated = 4 + (size_t)sg_get_unaligned_be16(page + 2);
	return decode_ranges(page, length,
	                     stated > RANGES_HEADER_BYTES ? (stated - RANGES_HEADER_BYTES) / RANGE_BYTES
	                                                  : 0,
	                     sg_get_unaligned_be64);
}
