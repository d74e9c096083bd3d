/* ATA commands answered from saved pages. A command with no page is aborted, as a drive would. */
#include <scsi/sg_unaligned.h>
#include <string.h>

#include "proto/health/ata_logs.h"
#include "proto/health/sct.h"
#include "transport/dump/answer.h"

enum { POWER_ACTIVE = 0xff };
enum { STATUS_READY = 0x50, STATUS_ERROR = 0x51, CHECK_CONDITION = 2, DRIVER_HAS_SENSE = 8 };

struct exchange {
	struct replies *replies;
	struct command *command;
	struct ata_request request; /* its count and address go back as the registers */
};

static bool serve_pages(struct exchange *exchange, const char *name, size_t first_page)
{
	const struct saved_reply *saved = replies_find(exchange->replies, name);
	size_t offset = first_page * ATA_PAGE_BYTES;
	size_t length = (size_t)exchange->request.count * ATA_PAGE_BYTES;

	if (!saved || saved->length < offset + length)
		return false;
	dump_deliver(exchange->command, saved->bytes + offset, length);
	return true;
}

static bool serve_log(struct exchange *exchange, size_t first_page)
{
	return serve_pages(exchange, reply_name(REPLY_ATA_LOG, (uint8_t)exchange->request.lba).s,
	                   first_page);
}

static bool serve_status(struct exchange *exchange)
{
	const struct saved_reply *saved = replies_find(exchange->replies, REPLY_SMART_STATUS);

	if (!saved || saved->length < 2)
		return false;
	exchange->request.lba = (uint64_t)sg_get_unaligned_le16(saved->bytes) << 8;
	return true;
}

static bool serve_sct_query(struct exchange *exchange, enum sct_query query)
{
	if (query == SCT_HISTORY)
		return replies_find(exchange->replies, reply_name(REPLY_ATA_LOG, ATA_LOG_SCT_DATA).s);
	const struct saved_reply *limits = replies_find(exchange->replies, REPLY_SCT_ERC);
	size_t offset = query == SCT_READ_LIMIT ? 0 : 2;
	if (!limits || limits->length < offset + 2)
		return false;
	exchange->request.count = limits->bytes[offset];
	exchange->request.lba = limits->bytes[offset + 1];
	return true;
}

static bool serve_sct_command(struct exchange *exchange)
{
	const struct command *command = exchange->command;
	struct saved_reply *status =
	    replies_find(exchange->replies, reply_name(REPLY_ATA_LOG, ATA_LOG_SCT_STATUS).s);
	uint8_t key[ATA_PAGE_BYTES];

	if ((uint8_t)exchange->request.lba != ATA_LOG_SCT_STATUS || !command->data ||
	    command->length_bytes != sizeof key || !status || status->length < ATA_PAGE_BYTES)
		return false;
	for (enum sct_query query = 0; query < SCT_N_QUERIES; query++) {
		sct_key_page(query, key);
		if (memcmp(key, command->data, sizeof key) == 0 && serve_sct_query(exchange, query)) {
			sg_put_unaligned_le16(0, status->bytes + SCT_STATUS_CODE);
			memcpy(status->bytes + SCT_STATUS_ACTION, key, 4);
			return true;
		}
	}
	return false;
}

static bool serve_smart(struct exchange *exchange)
{
	switch (exchange->request.feature) {
	case SMART_READ_DATA:
		return serve_pages(exchange, REPLY_SMART_DATA, 0);
	case SMART_READ_THRESHOLDS:
		return serve_pages(exchange, REPLY_SMART_THRESHOLDS, 0);
	case SMART_READ_LOG:
		return serve_log(exchange, 0);
	case SMART_WRITE_LOG:
		return serve_sct_command(exchange);
	case SMART_RETURN_STATUS:
		return serve_status(exchange);
	default:
		return false;
	}
}

static bool serve(struct exchange *exchange)
{
	uint64_t lba = exchange->request.lba;

	switch (exchange->request.command) {
	case ATA_CMD_IDENTIFY:
		return serve_pages(exchange, REPLY_IDENTIFY, 0);
	case ATA_CMD_CHECK_POWER_MODE:
		exchange->request.count = POWER_ACTIVE;
		return true;
	case ATA_CMD_READ_LOG_EXT:
		return serve_log(exchange, (lba >> 8 & 0xff) | (lba >> 24 & 0xff00));
	case ATA_CMD_SMART:
		return serve_smart(exchange);
	default:
		return false;
	}
}

/* Descriptor sense with an ATA status return descriptor: 1/00/1D when done, else B/00/00. */
static void return_registers(struct reply *reply, const struct ata_request *request, bool done)
{
	const uint8_t sense[] = {
	    0x72,
	    done ? 0x01 : 0x0b,
	    0,
	    done ? 0x1d : 0,
	    [7] = 14,
	    [8] = 0x09,
	    [9] = 12,
	    [10] = request->extended,
	    [11] = done ? 0 : ATA_ERROR_BIT_ABRT,
	    [13] = (uint8_t)request->count,
	    [15] = (uint8_t)request->lba,
	    [17] = (uint8_t)(request->lba >> 8),
	    [19] = (uint8_t)(request->lba >> 16),
	    [21] = done ? STATUS_READY : STATUS_ERROR,
	};

	reply->status = CHECK_CONDITION;
	reply->driver_status = DRIVER_HAS_SENSE;
	reply->sense_length = sizeof sense;
	memcpy(reply->sense, sense, sizeof sense);
}

void dump_answer_ata(struct replies *replies, struct command *command)
{
	struct exchange exchange = {.replies = replies, .command = command};

	if (!replies_find(replies, REPLY_IDENTIFY) || !sat_unwrap(&command->cdb, &exchange.request) ||
	    (exchange.request.extended && replies_find(replies, REPLY_NO_48_BIT))) {
		dump_reject(command, DUMP_BAD_OPCODE);
		return;
	}
	bool done = serve(&exchange);
	if (!done || exchange.request.want_registers)
		return_registers(&command->reply, &exchange.request, done);
}
