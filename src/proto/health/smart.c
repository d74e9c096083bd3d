#include "proto/health/smart.h"

#include <scsi/sg_unaligned.h>
#include <string.h>

enum {
	FIRST_ENTRY = 2,
	ENTRY_BYTES = 12,
	SELF_TEST_STATUS = 363,
	CAPABILITIES = 367,
	CAPABLE_OF_SELF_TEST = 0x10,
	SHORT_TEST_MINUTES = 372,
	LONG_TEST_MINUTES = 373,
	LONG_TEST_MINUTES_WIDE = 375,
};

struct ata_request smart_request(enum smart_feature feature, uint8_t lba_low, uint16_t n_pages)
{
	enum ata_protocol with_data = feature == SMART_WRITE_LOG ? ATA_PIO_OUT : ATA_PIO_IN;

	return (struct ata_request){
	    .command = ATA_CMD_SMART,
	    .feature = feature,
	    .count = n_pages,
	    .lba = (uint64_t)SMART_STATUS_PASSED << 8 | lba_low,
	    .protocol = n_pages ? with_data : ATA_NON_DATA,
	    .want_registers = feature == SMART_RETURN_STATUS,
	};
}

struct ata_request read_log_ext_request(uint8_t address, uint8_t page)
{
	return (struct ata_request){
	    .command = ATA_CMD_READ_LOG_EXT,
	    .count = 1,
	    .lba = (uint64_t)page << 8 | address,
	    .protocol = ATA_PIO_IN,
	    .extended = true,
	};
}

enum page_state smart_page_state(const uint8_t *page)
{
	unsigned sum = 0;

	for (size_t i = 0; i < ATA_PAGE_BYTES; i++)
		sum += page[i];
	if (sum == 0 || sum == ATA_PAGE_BYTES * UINT8_MAX)
		return PAGE_BLANK;
	return (uint8_t)sum ? PAGE_BAD_CHECKSUM : PAGE_SOUND;
}

/* The same slot comes first, for drives that use one id twice. */
static int find_threshold(const uint8_t *thresholds, size_t slot, uint8_t id)
{
	for (size_t i = 0; thresholds && i < SMART_MOST_ATTRIBUTES; i++) {
		const uint8_t *entry =
		    thresholds + FIRST_ENTRY + (slot + i) % SMART_MOST_ATTRIBUTES * ENTRY_BYTES;
		if (entry[0] == id)
			return entry[1];
	}
	return -1;
}

void smart_data_decode(const uint8_t *page, const uint8_t *thresholds, struct smart_data *data)
{
	memset(data, 0, sizeof *data);
	data->revision = sg_get_unaligned_le16(page);
	data->self_test_status = page[SELF_TEST_STATUS];
	data->offers_self_test = page[CAPABILITIES] & CAPABLE_OF_SELF_TEST;
	data->short_test_minutes = page[SHORT_TEST_MINUTES];
	data->long_test_minutes = page[LONG_TEST_MINUTES];
	unsigned wide_minutes = sg_get_unaligned_le16(page + LONG_TEST_MINUTES_WIDE);
	if (data->long_test_minutes == UINT8_MAX && wide_minutes && wide_minutes != UINT16_MAX)
		data->long_test_minutes = wide_minutes;

	for (size_t slot = 0; slot < SMART_MOST_ATTRIBUTES; slot++) {
		const uint8_t *entry = page + FIRST_ENTRY + slot * ENTRY_BYTES;
		if (!entry[0])
			continue;
		data->attributes[data->n_attributes++] = (struct smart_attribute){
		    .id = entry[0],
		    .flags = sg_get_unaligned_le16(entry + 1),
		    .value = entry[3],
		    .worst = entry[4],
		    .raw = sg_get_unaligned_le48(entry + 5),
		    .threshold = find_threshold(thresholds, slot, entry[0]),
		};
	}
}

enum smart_failure smart_attribute_failure(const struct smart_attribute *attribute)
{
	if (attribute->threshold <= 0)
		return SMART_NEVER_FAILED;
	if (attribute->value <= attribute->threshold)
		return SMART_FAILING_NOW;
	return attribute->worst <= attribute->threshold ? SMART_FAILED_BEFORE : SMART_NEVER_FAILED;
}
