#include "health/readings.h"

#include <stdlib.h>
#include <string.h>

#include "drive/ata.h"

#define MODE_PAGE_BYTES 252

void readings_cleanup(struct readings *readings)
{
	replies_cleanup(&readings->replies);
}

int readings_check_memory(const struct readings *readings, struct error *err)
{
	return readings->out_of_memory ? error_no_memory(err) : 0;
}

int readings_check(const struct readings *readings, struct error *err)
{
	if (readings_check_memory(readings, err))
		return -1;
	if (readings->lost)
		return error_set(err, ERROR_SYSTEM, "%s", readings->loss.text);
	return 0;
}

void readings_keep(struct readings *readings, const char *name, const void *bytes, size_t length)
{
	struct error ignored;

	if (replies_put(&readings->replies, name, bytes, length, &ignored))
		readings->out_of_memory = true;
}

const struct saved_reply *readings_get(const struct readings *readings, const char *name,
                                       size_t length)
{
	const struct saved_reply *reply = replies_find(&readings->replies, name);

	return reply && reply->length >= length ? reply : NULL;
}

const struct saved_reply *readings_get_log(const struct readings *readings, enum ata_log address)
{
	return readings_get(readings, reply_name(REPLY_ATA_LOG, address).s, ATA_PAGE_BYTES);
}

bool readings_send_ata(struct readings *readings, struct ata_request request, void *data,
                       struct ata_registers *registers)
{
	if (readings->lost)
		return false;
	enum ata_result result = drive_ata(readings->drive, &request, data, registers, &readings->loss);
	readings->lost = result == ATA_FAILED;
	if (result == ATA_BLOCKED && request.extended)
		readings_keep(readings, REPLY_NO_48_BIT, "", 0);
	else if (result == ATA_BLOCKED && request.feature == SMART_READ_DATA)
		readings->blocked = true;
	return result == ATA_DONE;
}

void readings_fetch(struct readings *readings, const char *name, struct cdb cdb, uint32_t length)
{
	uint8_t *bytes = readings->lost ? NULL : calloc(1, length);
	enum outcome outcome;

	if (!bytes) {
		readings->out_of_memory |= !readings->lost;
		return;
	}
	readings->lost =
	    drive_fetch(readings->drive, cdb, bytes, &length, &outcome, &readings->loss) != 0;
	if (!readings->lost && (outcome == OUTCOME_GOOD || outcome == OUTCOME_RECOVERED) && length)
		readings_keep(readings, name, bytes, length);
	free(bytes);
}

void readings_fetch_log_subpage(struct readings *readings, uint8_t code, uint8_t subpage,
                                uint16_t length)
{
	readings_fetch(readings, reply_name_of_log_page(code, subpage).s,
	               cdb_log_sense_subpage(code, subpage, length), length);
}

void readings_fetch_log_page(struct readings *readings, uint8_t code)
{
	readings_fetch_log_subpage(readings, code, 0, LOG_PAGE_BYTES);
}

void readings_fetch_mode_page(struct readings *readings, uint8_t code)
{
	readings_fetch(readings, reply_name(REPLY_MODE_PAGE, code).s,
	               cdb_mode_sense10(code, MODE_PAGE_BYTES), MODE_PAGE_BYTES);
}

const char *readings_absence(const struct readings *readings, bool extended)
{
	if (readings->lost)
		return "not read before the drive stopped answering";
	if (readings->state != STATE_READY && readings->state != STATE_LOCKED)
		return "the drive does not give it in its present state";
	if (extended && readings_get(readings, REPLY_NO_48_BIT, 0))
		return "the path to the drive carries no 48-bit commands";
	return "the drive does not give it";
}

struct log_bytes readings_log_list(const struct readings *readings)
{
	const struct saved_reply *reply =
	    readings_get(readings, reply_name(REPLY_LOG_PAGE, LOG_PAGE_LIST).s, 0);

	return reply ? log_page_body(reply->bytes, reply->length, LOG_PAGE_LIST)
	             : (struct log_bytes){0};
}

bool readings_list_log_page(const struct readings *readings, uint8_t code)
{
	struct log_bytes list = readings_log_list(readings);

	return list.length && memchr(list.at, code, list.length);
}

bool readings_list_log_subpage(const struct readings *readings, uint8_t code, uint8_t subpage)
{
	const struct saved_reply *reply =
	    readings_get(readings, reply_name_of_log_page(LOG_PAGE_LIST, LOG_SUBPAGE_LIST).s, 0);

	if (!subpage || !reply)
		return !subpage && readings_list_log_page(readings, code);
	struct log_bytes list =
	    log_subpage_body(reply->bytes, reply->length, LOG_PAGE_LIST, LOG_SUBPAGE_LIST);
	for (size_t i = 0; i + 1 < list.length; i += 2)
		if (list.at[i] == code && list.at[i + 1] == subpage)
			return true;
	return false;
}

bool readings_self_test_log(const struct readings *readings, struct self_test_log *log)
{
	const struct saved_reply *page =
	    readings_get(readings, reply_name(REPLY_LOG_PAGE, LOG_PAGE_SELF_TESTS).s, 0);
	const struct saved_reply *wide = readings_get_log(readings, ATA_LOG_SELF_TESTS_EXT);
	const struct saved_reply *narrow = readings_get_log(readings, ATA_LOG_SELF_TESTS);

	if (page)
		return self_test_log_decode_scsi(page->bytes, page->length, log);
	if (wide && ata_log_state(wide->bytes, wide->length) == PAGE_SOUND &&
	    self_test_log_decode_ata(wide->bytes, wide->length, true, log))
		return true;
	/* A blank page is how some drives say that no test has run yet. */
	return narrow && ata_log_state(narrow->bytes, narrow->length) != PAGE_BAD_CHECKSUM &&
	       self_test_log_decode_ata(narrow->bytes, narrow->length, false, log);
}
