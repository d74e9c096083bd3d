/* Fills in what a folder of bare ATA pages lacks, as the kernel's translation layer would. */
#include <scsi/sg_unaligned.h>
#include <string.h>

#include "proto/health/ata_logs.h"
#include "transport/dump/answer.h"

enum { SERIAL_WORD = 10, FIRMWARE_WORD = 23, MODEL_WORD = 27, WWN_WORD = 108 };
enum { VPD_HEADER_BYTES = 4, LONGEST_REPLY = 572 };

static uint64_t word(const uint8_t *identify, size_t index)
{
	return sg_get_unaligned_le16(identify + 2 * index);
}

/* The word if its top bits vouch for it, else 0. */
static uint64_t signed_word(const uint8_t *identify, size_t index)
{
	return word(identify, index) >> 14 == 1 ? word(identify, index) : 0;
}

static void copy_words(uint8_t *out, const uint8_t *identify, size_t first_word, size_t length)
{
	for (size_t i = 0; i < length; i++)
		out[i] = identify[2 * first_word + (i ^ 1)];
}

/* Each builder fills a zeroed buffer and returns the length. */
static size_t build_inquiry(const uint8_t *identify, uint8_t *out)
{
	static const uint8_t start[] = {0,   0,   5,   2,   31,  0,   0,   2,
	                                'A', 'T', 'A', ' ', ' ', ' ', ' ', ' '};

	memcpy(out, start, sizeof start);
	copy_words(out + 16, identify, MODEL_WORD, 16);
	copy_words(out + 32, identify, FIRMWARE_WORD + 2, 4);
	if (memcmp(out + 32, "    ", 4) == 0)
		copy_words(out + 32, identify, FIRMWARE_WORD, 4);
	return 36;
}

static size_t finish_vpd(uint8_t *out, uint8_t page, size_t length)
{
	out[1] = page;
	sg_put_unaligned_be16((uint16_t)(length - VPD_HEADER_BYTES), out + 2);
	return length;
}

static size_t build_page_list(const uint8_t *identify, uint8_t *out)
{
	static const uint8_t pages[] = {0x00, 0x80, 0x83, 0x89, 0xb1};

	(void)identify;
	memcpy(out + VPD_HEADER_BYTES, pages, sizeof pages);
	return finish_vpd(out, 0x00, VPD_HEADER_BYTES + sizeof pages);
}

static size_t build_serial(const uint8_t *identify, uint8_t *out)
{
	copy_words(out + VPD_HEADER_BYTES, identify, SERIAL_WORD, 20);
	return finish_vpd(out, 0x80, 24);
}

static size_t build_designators(const uint8_t *identify, uint8_t *out)
{
	static const uint8_t binary_naa[] = {1, 3, 0, 8};

	if (!(signed_word(identify, 87) & 0x100))
		return finish_vpd(out, 0x83, VPD_HEADER_BYTES);
	memcpy(out + VPD_HEADER_BYTES, binary_naa, sizeof binary_naa);
	copy_words(out + 8, identify, WWN_WORD, 8);
	return finish_vpd(out, 0x83, 16);
}

static size_t build_ata_information(const uint8_t *identify, uint8_t *out)
{
	memset(out + 8, ' ', 28);
	out[56] = 0xec;
	memcpy(out + 60, identify, ATA_PAGE_BYTES);
	return finish_vpd(out, 0x89, LONGEST_REPLY);
}

static size_t build_characteristics(const uint8_t *identify, uint8_t *out)
{
	sg_put_unaligned_be16((uint16_t)word(identify, 217), out + 4);
	out[7] = word(identify, 168) & 0x0f;
	out[8] = (word(identify, 69) & 3) << 4;
	return finish_vpd(out, 0xb1, 64);
}

static size_t build_capacity(const uint8_t *identify, uint8_t *out)
{
	uint64_t layout = signed_word(identify, 106);
	uint64_t n_blocks = signed_word(identify, 83) & 0x400 ? sg_get_unaligned_le48(identify + 200)
	                                                      : sg_get_unaligned_le32(identify + 120);

	sg_put_unaligned_be64(MAX(n_blocks, 1) - 1, out);
	sg_put_unaligned_be32(layout & 0x1000 ? 2 * sg_get_unaligned_le32(identify + 234) : 512,
	                      out + 8);
	out[13] = layout & 0x2000 ? layout & 0x0f : 0;
	return 32;
}

static size_t build_short_capacity(const uint8_t *identify, uint8_t *out)
{
	build_capacity(identify, out);
	uint64_t last_lba = sg_get_unaligned_be64(out);
	sg_put_unaligned_be32((uint32_t)MIN(last_lba, UINT32_MAX), out);
	memcpy(out + 4, out + 8, 4);
	return 8;
}

static const struct {
	const char *name;
	size_t (*build)(const uint8_t *identify, uint8_t *out);
} builders[] = {
    {REPLY_INQUIRY, build_inquiry},
    {REPLY_VPD "-00.bin", build_page_list},
    {REPLY_VPD "-80.bin", build_serial},
    {REPLY_VPD "-83.bin", build_designators},
    {REPLY_VPD "-89.bin", build_ata_information},
    {REPLY_VPD "-b1.bin", build_characteristics},
    {REPLY_CAPACITY_10, build_short_capacity},
    {REPLY_CAPACITY_16, build_capacity},
};

static int add_directory(struct replies *replies, struct error *err)
{
	struct reply_name name = reply_name(REPLY_ATA_LOG, ATA_LOG_DIRECTORY);
	uint8_t directory[ATA_PAGE_BYTES] = {1};
	bool any = false;

	for (size_t address = 1; address <= UINT8_MAX; address++) {
		const struct saved_reply *log =
		    replies_find(replies, reply_name(REPLY_ATA_LOG, (uint8_t)address).s);
		if (log)
			sg_put_unaligned_le16((uint16_t)(log->length / ATA_PAGE_BYTES),
			                      directory + 2 * address);
		any = any || log;
	}
	if (!any || replies_find(replies, name.s))
		return 0;
	return replies_put(replies, name.s, directory, sizeof directory, err);
}

/* A drive's status is "failing" when a pre-failure attribute is at its threshold. */
static int add_status(struct replies *replies, struct error *err)
{
	const struct saved_reply *page = replies_find(replies, REPLY_SMART_DATA);
	const struct saved_reply *thresholds = replies_find(replies, REPLY_SMART_THRESHOLDS);
	struct smart_data data;
	uint8_t status[2];

	if (replies_find(replies, REPLY_SMART_STATUS) || !page || !thresholds ||
	    MIN(page->length, thresholds->length) < ATA_PAGE_BYTES ||
	    smart_page_state(page->bytes) != PAGE_SOUND ||
	    smart_page_state(thresholds->bytes) != PAGE_SOUND)
		return 0;
	smart_data_decode(page->bytes, thresholds->bytes, &data);
	sg_put_unaligned_le16(SMART_STATUS_PASSED, status);
	for (size_t i = 0; i < data.n_attributes; i++)
		if (data.attributes[i].flags & SMART_FLAG_PREFAILURE &&
		    smart_attribute_failure(&data.attributes[i]) == SMART_FAILING_NOW)
			sg_put_unaligned_le16(SMART_STATUS_FAILING, status);
	return replies_put(replies, REPLY_SMART_STATUS, status, sizeof status, err);
}

int dump_translate(struct replies *replies, struct error *err)
{
	const uint8_t *identify = replies_find(replies, REPLY_IDENTIFY)->bytes;

	for (size_t i = 0; i < COUNT_OF(builders); i++) {
		uint8_t reply[LONGEST_REPLY] = {0};
		size_t length = builders[i].build(identify, reply);
		if (!replies_find(replies, builders[i].name) &&
		    replies_put(replies, builders[i].name, reply, length, err))
			return -1;
	}
	return add_directory(replies, err) || add_status(replies, err) ? -1 : 0;
}
