#include "sim/faults.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"

#define LONGEST_STALL_SECONDS 86400

/* Parses the count before `separator` and points `*rest` after that, or at NULL without one. */
static int parse_leading_count(const char *text, char separator, uint64_t *count, const char **rest,
                               struct error *err)
{
	char digits[64];
	const char *cut = text[0] ? strchr(text + 1, separator) : NULL;

	*rest = cut ? cut + 1 : NULL;
	if (!cut)
		return parse_count(text, count, err);
	text_copy(digits, MIN(sizeof digits, (size_t)(cut - text) + 1), text);
	return parse_count(digits, count, err);
}

int block_ranges_add(struct block_ranges *list, const char *text, struct error *err)
{
	struct block_range range;
	const char *rest;

	if (parse_leading_count(text, '-', &range.first, &rest, err))
		return -1;
	range.last = range.first;
	if (rest && parse_count(rest, &range.last, err))
		return -1;
	if (range.last < range.first)
		return error_set(err, ERROR_USAGE, "the range '%.60s' runs backwards", text);
	/* Ranges stay apart, so that no block counts twice. */
	for (size_t i = list->count; i-- > 0;) {
		struct block_range *other = &list->ranges[i];
		if (other->first > range.last || other->last < range.first)
			continue;
		range = (struct block_range){MIN(range.first, other->first), MAX(range.last, other->last)};
		*other = list->ranges[--list->count];
	}
	if (list->count == COUNT_OF(list->ranges))
		return error_set(err, ERROR_USAGE, "at most %zu ranges are allowed", list->count);
	list->ranges[list->count++] = range;
	return 0;
}

uint64_t block_ranges_first(const struct block_ranges *list, uint64_t lba, uint64_t end)
{
	uint64_t first = NO_BLOCK;

	for (const struct block_range *r = list->ranges; r < list->ranges + list->count; r++)
		if (r->first < end && r->last >= lba && lba < end)
			first = MIN(first, MAX(r->first, lba));
	return first;
}

uint64_t block_ranges_overlap(const struct block_ranges *list, uint64_t lba, uint64_t end)
{
	uint64_t n_blocks = 0;

	for (const struct block_range *r = list->ranges; r < list->ranges + list->count; r++)
		if (r->first < end && r->last >= lba)
			n_blocks += MIN(r->last + 1, end) - MAX(r->first, lba);
	return n_blocks;
}

int faults_set_stall(struct faults *faults, const char *text, struct error *err)
{
	const char *rest;

	if (parse_leading_count(text, ':', &faults->stall_at, &rest, err) ||
	    (rest && parse_duration(rest, &faults->stall_seconds, err)))
		return -1;
	if (!rest || !faults->stall_at || faults->stall_seconds > LONGEST_STALL_SECONDS)
		return error_set(err, ERROR_USAGE,
		                 "'%.60s' is not a command number and up to a day, such as 500:60s", text);
	return 0;
}
