#include "proto/reply.h"

#include <ctype.h>
#include <errno.h>
#include <scsi/sg_lib.h>
#include <scsi/sg_unaligned.h>
#include <string.h>

#include "base/text.h"

enum {
	FIXED_CURRENT = 0x70,
	FIXED_DEFERRED = 0x71,
	DESCRIPTOR_CURRENT = 0x72,
	DESCRIPTOR_DEFERRED = 0x73,
	SENSE_HEADER_BYTES = 8,
	FIXED_SENSE_BYTES = 18,
	INFORMATION_DESCRIPTOR_BYTES = 12,
	VALID = 0x80,
	DRIVER_CODE_MASK = 0x07, /* without the bit that only says that sense is present */
	DRIVER_TIMED_OUT = 0x06,
	ANY = -1,
};

struct code {
	uint8_t value;
	enum outcome outcome;
	const char *text;
};

static const struct code host_codes[] = {
    {0x01, OUTCOME_GONE, "the drive is gone"},
    {0x02, OUTCOME_RESET, "the link was busy"},
    {0x03, OUTCOME_TIMEOUT, "the command timed out"},
    {0x04, OUTCOME_GONE, "the drive is gone"},
    {0x05, OUTCOME_RESET, "the host aborted the command"},
    {0x06, OUTCOME_FAILED, "a parity error on the link"},
    {0x08, OUTCOME_RESET, "the host reset the drive"},
    {0x0b, OUTCOME_RESET, "a passing error in the adapter"},
    {0x0c, OUTCOME_RESET, "the adapter asked for a retry"},
    {0x0d, OUTCOME_RESET, "the adapter asked for a retry"},
    {0x0e, OUTCOME_RESET, "the link was disrupted"},
    {0x0f, OUTCOME_GONE, "the link is down"},
    {0, OUTCOME_FAILED, "an error in the adapter or link"},
};

static const struct code status_codes[] = {
    {SAM_STAT_BUSY, OUTCOME_RESET, "the drive was busy"},
    {SAM_STAT_RESERVATION_CONFLICT, OUTCOME_PROTECTED, "the drive is reserved by another host"},
    {SAM_STAT_TASK_SET_FULL, OUTCOME_RESET, "the drive's queue was full"},
    {SAM_STAT_TASK_ABORTED, OUTCOME_RESET, "the drive aborted the command"},
    {0, OUTCOME_FAILED, "an unknown status"},
};

/* The first row that matches counts. */
static const struct {
	int key, asc;
	enum outcome outcome;
} sense_codes[] = {
    {SPC_SK_NO_SENSE, ANY, OUTCOME_RECOVERED},
    {SPC_SK_RECOVERED_ERROR, ANY, OUTCOME_RECOVERED},
    {SPC_SK_NOT_READY, ANY, OUTCOME_NOT_READY},
    {SPC_SK_MEDIUM_ERROR, ANY, OUTCOME_MEDIUM_ERROR},
    {SPC_SK_ILLEGAL_REQUEST, 0x20, OUTCOME_UNSUPPORTED},
    {SPC_SK_ILLEGAL_REQUEST, 0x21, OUTCOME_OUT_OF_RANGE},
    {SPC_SK_ILLEGAL_REQUEST, 0x24, OUTCOME_UNSUPPORTED},
    {SPC_SK_ILLEGAL_REQUEST, 0x25, OUTCOME_GONE},
    {SPC_SK_ILLEGAL_REQUEST, 0x26, OUTCOME_UNSUPPORTED},
    {SPC_SK_UNIT_ATTENTION, ANY, OUTCOME_RESET},
    {SPC_SK_DATA_PROTECT, ANY, OUTCOME_PROTECTED},
    {SPC_SK_ABORTED_COMMAND, ANY, OUTCOME_ABORTED},
};

/* A table's last row, with the value 0, stands for every other value. */
static const struct code *find_code(const struct code *table, uint8_t value)
{
	while (table->value && table->value != value)
		table++;
	return table;
}

bool sense_decode(const uint8_t *bytes, size_t length, struct sense *sense)
{
	/* libsgutils2 trusts a descriptor's own length, so it gets a copy with room to spare. */
	uint8_t padded[2 * (UINT8_MAX + 1)] = {0};
	struct sg_scsi_sense_hdr header;

	*sense = (struct sense){0};
	if (length < 3)
		return false;
	length = MIN(length, UINT8_MAX);
	memcpy(padded, bytes, length);
	if (!sg_scsi_normalize_sense(padded, (int)length, &header))
		return false;
	sense->key = header.sense_key;
	sense->asc = header.asc;
	sense->ascq = header.ascq;
	sense->deferred =
	    header.response_code == FIXED_DEFERRED || header.response_code == DESCRIPTOR_DEFERRED;
	if (header.response_code >= DESCRIPTOR_CURRENT) {
		const uint8_t *found = sg_scsi_sense_desc_find(padded, (int)length, 0);
		if (!found || found + INFORMATION_DESCRIPTOR_BYTES > padded + length)
			return true;
	}
	uint64_t information = 0;
	sense->has_information = sg_get_sense_info_fld(padded, (int)length, &information);
	sense->information = sense->has_information ? information : 0;
	return true;
}

static bool usable_sense(const struct reply *reply, struct sense *sense)
{
	return sense_decode(reply->sense, MIN(reply->sense_length, sizeof reply->sense), sense) &&
	       (sense->key || sense->asc || sense->ascq);
}

static enum outcome sense_outcome(const struct sense *sense)
{
	/* Deferred sense is about an earlier command, and takes the place of running this one. */
	if (sense->deferred)
		return sense->key <= SPC_SK_RECOVERED_ERROR ? OUTCOME_RESET : OUTCOME_FAILED;
	for (size_t i = 0; i < COUNT_OF(sense_codes); i++)
		if (sense_codes[i].key == sense->key &&
		    (sense_codes[i].asc == ANY || sense_codes[i].asc == sense->asc))
			return sense_codes[i].outcome;
	return OUTCOME_FAILED;
}

static bool is_gone(int os_error)
{
	return os_error == ENODEV || os_error == ENXIO;
}

enum outcome reply_outcome(const struct reply *reply)
{
	uint8_t driver_code = reply->driver_status & DRIVER_CODE_MASK;
	struct sense sense;

	if (reply->os_error)
		return is_gone(reply->os_error) ? OUTCOME_GONE : OUTCOME_FAILED;
	if (reply->host_status)
		return find_code(host_codes, reply->host_status)->outcome;
	if (driver_code)
		return driver_code == DRIVER_TIMED_OUT ? OUTCOME_TIMEOUT : OUTCOME_FAILED;
	if (reply->status && reply->status != SAM_STAT_CHECK_CONDITION)
		return find_code(status_codes, reply->status)->outcome;
	/* Some adapters deliver sense under a good status. */
	if (reply->sense_length && usable_sense(reply, &sense))
		return sense_outcome(&sense);
	return reply->status ? OUTCOME_MEDIUM_ERROR : OUTCOME_GOOD;
}

static void describe_sense(const struct sense *sense, char *out, size_t size)
{
	char key[40], detail[120];

	sg_get_sense_key_str(sense->key, sizeof key, key);
	sg_get_asc_ascq_str(sense->asc, sense->ascq, sizeof detail, detail);
	char *meaning = strstr(detail, ": ");
	meaning = meaning ? meaning + 2 : detail;
	for (char *letter = key; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	if (meaning[0] && islower((unsigned char)meaning[1]))
		meaning[0] = (char)tolower((unsigned char)meaning[0]);
	text_format(out, size, "%s%s: %s (%X/%02X/%02X)", key,
	            sense->deferred ? " of an earlier command" : "", meaning, sense->key, sense->asc,
	            sense->ascq);
}

void reply_describe(const struct reply *reply, char *out, size_t size)
{
	struct sense sense;

	if (reply->os_error)
		text_format(out, size, "%s (%s)",
		            is_gone(reply->os_error) ? "the drive is gone or offline"
		                                     : "the host did not pass the command on",
		            strerror(reply->os_error));
	else if (reply->host_status)
		text_format(out, size, "%s (host status %02Xh)",
		            find_code(host_codes, reply->host_status)->text, reply->host_status);
	else if (reply->driver_status & DRIVER_CODE_MASK)
		text_format(out, size, "%s (driver status %02Xh)",
		            reply_outcome(reply) == OUTCOME_TIMEOUT ? "the command timed out"
		                                                    : "an error in the host's driver",
		            reply->driver_status);
	else if (reply->status && reply->status != SAM_STAT_CHECK_CONDITION)
		text_format(out, size, "%s (status %02Xh)", find_code(status_codes, reply->status)->text,
		            reply->status);
	else if (usable_sense(reply, &sense))
		describe_sense(&sense, out, size);
	else
		text_copy(out, size, reply->status ? "an error with no usable sense data" : "good status");
}

static void start_sense(struct reply *reply, uint8_t response_code, uint8_t length)
{
	reply->status = SAM_STAT_CHECK_CONDITION;
	reply->sense_length = length;
	memset(reply->sense, 0, sizeof reply->sense);
	reply->sense[0] = response_code;
	reply->sense[7] = length - SENSE_HEADER_BYTES;
}

void reply_set_sense(struct reply *reply, uint8_t key, uint8_t asc, uint8_t ascq)
{
	start_sense(reply, FIXED_CURRENT, FIXED_SENSE_BYTES);
	reply->sense[2] = key;
	reply->sense[12] = asc;
	reply->sense[13] = ascq;
}

void reply_set_sense_at(struct reply *reply, uint8_t key, uint8_t asc, uint8_t ascq, uint64_t lba)
{
	uint8_t *descriptor = reply->sense + SENSE_HEADER_BYTES;

	start_sense(reply, DESCRIPTOR_CURRENT, SENSE_HEADER_BYTES + INFORMATION_DESCRIPTOR_BYTES);
	reply->sense[1] = key;
	reply->sense[2] = asc;
	reply->sense[3] = ascq;
	descriptor[1] = INFORMATION_DESCRIPTOR_BYTES - 2;
	descriptor[2] = VALID;
	sg_put_unaligned_be64(lba, descriptor + 4);
}
