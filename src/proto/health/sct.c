#include "proto/health/sct.h"

#include <scsi/sg_unaligned.h>
#include <string.h>

#include "base/macros.h"

/* Action, function and argument. */
static const uint16_t keys[SCT_N_QUERIES][3] = {
    [SCT_HISTORY] = {5, 1, 2},
    [SCT_READ_LIMIT] = {3, 2, 1},
    [SCT_WRITE_LIMIT] = {3, 2, 2},
};

static int celsius(uint8_t byte)
{
	return byte > INT8_MAX ? byte - 256 : byte;
}

void sct_key_page(enum sct_query query, uint8_t *page)
{
	memset(page, 0, ATA_PAGE_BYTES);
	for (size_t word = 0; word < COUNT_OF(keys[0]); word++)
		sg_put_unaligned_le16(keys[query][word], page + 2 * word);
}

bool sct_status_confirms(const uint8_t *page, enum sct_query query)
{
	return sg_get_unaligned_le16(page + SCT_STATUS_CODE) == 0 &&
	       sg_get_unaligned_le16(page + SCT_STATUS_ACTION) == keys[query][0] &&
	       sg_get_unaligned_le16(page + SCT_STATUS_FUNCTION) == keys[query][1];
}

bool sct_status_decode(const uint8_t *page, struct sct_status *status)
{
	*status = (struct sct_status){
	    .format = sg_get_unaligned_le16(page),
	    .vendor_version = sg_get_unaligned_le16(page + 2),
	    .device_state = page[10],
	    .current = celsius(page[200]),
	    .power_cycle_min = celsius(page[201]),
	    .power_cycle_max = celsius(page[202]),
	    .lifetime_min = celsius(page[203]),
	    .lifetime_max = celsius(page[204]),
	    .operating_max = celsius(page[205]) > 0 ? celsius(page[205]) : SCT_NO_TEMPERATURE,
	    .n_over_limit = sg_get_unaligned_le32(page + 206),
	    .n_under_limit = sg_get_unaligned_le32(page + 210),
	    .smart_status = sg_get_unaligned_le16(page + 214),
	};
	/* Early drives leave these four at zero: they have no minima, rather than minima of 0 C. */
	status->has_limit_counts = status->power_cycle_min || status->lifetime_min ||
	                           status->n_over_limit || status->n_under_limit;
	if (!status->has_limit_counts)
		status->power_cycle_min = status->lifetime_min = SCT_NO_TEMPERATURE;
	return status->format == 2 || status->format == 3;
}

bool sct_history_decode(const uint8_t *page, struct sct_history *history)
{
	const uint8_t *ring = page + 34;

	*history = (struct sct_history){
	    .format = sg_get_unaligned_le16(page),
	    .sampling_minutes = sg_get_unaligned_le16(page + 2),
	    .logging_minutes = sg_get_unaligned_le16(page + 4),
	    .operating_max = celsius(page[6]),
	    .limit_max = celsius(page[7]),
	    .operating_min = celsius(page[8]),
	    .limit_min = celsius(page[9]),
	    .size = sg_get_unaligned_le16(page + 30),
	    .index = sg_get_unaligned_le16(page + 32),
	};
	if (history->size > SCT_LONGEST_HISTORY || history->index >= history->size)
		return false;
	for (size_t i = 0; i < history->size; i++)
		history->temperatures[i] = celsius(ring[(history->index + 1 + i) % history->size]);
	return true;
}
