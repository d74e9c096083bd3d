/* The zone commands and write rules of host-aware and host-managed drives (ZBC). */
#include <scsi/sg_unaligned.h>
#include <string.h>

#include "sim/sense.h"
#include "sim/unit.h"

#define RECORD_BYTES 64 /* the header, and each descriptor */
#define SERVICE_ACTION_MASK 0x1f
#define ACTION_REPORT_ZONES 0x00
#define ACTION_RESET_WRITE_POINTER 0x04
#define PARTIAL_BIT 0x80
#define FILTER_MASK 0x3f
#define ALL_ZONES_BIT 0x01
#define NON_SEQUENTIAL_BIT 0x02

enum zone_type { TYPE_CONVENTIONAL = 1, TYPE_SEQUENTIAL_REQUIRED, TYPE_SEQUENTIAL_PREFERRED };
enum zone_condition { NO_POINTER = 0x0, EMPTY = 0x1, CLOSED = 0x4, FULL = 0xe };
enum zone_filter {
	FILTER_ALL = 0x00,
	FILTER_EMPTY = 0x01,
	FILTER_CLOSED = 0x04,
	FILTER_FULL = 0x05,
	FILTER_NON_SEQUENTIAL = 0x11,
	FILTER_NO_POINTER = 0x3f,
};

static enum zone_condition condition_of(const struct bands *bands, struct band zone)
{
	uint32_t pointer = bands->pointers[zone.index];

	if (zone.index < bands->n_conventional)
		return NO_POINTER;
	if (!pointer)
		return EMPTY;
	return zone.lba + pointer >= zone.end ? FULL : CLOSED;
}

static bool passes(const struct bands *bands, struct band zone, unsigned filter)
{
	enum zone_condition condition = condition_of(bands, zone);

	return filter == FILTER_ALL || (filter == FILTER_EMPTY && condition == EMPTY) ||
	       (filter == FILTER_CLOSED && condition == CLOSED) ||
	       (filter == FILTER_FULL && condition == FULL) ||
	       (filter == FILTER_NO_POINTER && condition == NO_POINTER) ||
	       (filter == FILTER_NON_SEQUENTIAL && bands->states[zone.index].out_of_order);
}

static void describe(const struct unit *unit, struct band zone, uint8_t record[RECORD_BYTES])
{
	const struct bands *bands = &unit->mechanism.bands;
	enum zone_condition condition = condition_of(bands, zone);

	record[0] = condition == NO_POINTER                      ? TYPE_CONVENTIONAL
	            : unit->nameplate.zoning == SIM_HOST_MANAGED ? TYPE_SEQUENTIAL_REQUIRED
	                                                         : TYPE_SEQUENTIAL_PREFERRED;
	record[1] = (uint8_t)(condition << 4 |
	                      (bands->states[zone.index].out_of_order ? NON_SEQUENTIAL_BIT : 0));
	sg_put_unaligned_be64(zone.end - zone.lba, record + 8);
	sg_put_unaligned_be64(zone.lba, record + 16);
	sg_put_unaligned_be64(
	    condition == NO_POINTER ? UINT64_MAX : zone.lba + bands->pointers[zone.index], record + 24);
}

static bool check_zone_command(const struct unit *unit, const struct request *request,
                               unsigned action)
{
	struct command *command = request->command;

	command->reply.residue_bytes = command->length_bytes;
	if ((command->cdb.bytes[1] & SERVICE_ACTION_MASK) != action)
		reply_set_sense(&command->reply, SENSE_INVALID_FIELD);
	else if (request->lba >= unit->nameplate.n_blocks)
		reply_set_sense(&command->reply, SENSE_LBA_OUT_OF_RANGE);
	return !command->reply.status;
}

void zoned_report(const struct unit *unit, const struct request *request)
{
	const struct bands *bands = &unit->mechanism.bands;
	struct command *command = request->command;
	uint8_t options = command->cdb.bytes[14], *out = command->data, header[RECORD_BYTES] = {0};
	size_t room = MIN(command->length_bytes, request->n_blocks), length = RECORD_BYTES;

	if (!check_zone_command(unit, request, ACTION_REPORT_ZONES) || !out)
		return;
	for (uint32_t index = band_at(bands, request->lba).index; index < bands->count; index++) {
		struct band zone = band_numbered(bands, index);
		if (length >= room && options & PARTIAL_BIT)
			break;
		if (!passes(bands, zone, options & FILTER_MASK))
			continue;
		if (length < room) {
			uint8_t record[RECORD_BYTES] = {0};
			describe(unit, zone, record);
			memcpy(out + length, record, MIN(RECORD_BYTES, room - length));
		}
		length += RECORD_BYTES;
	}
	sg_put_unaligned_be32((uint32_t)(length - RECORD_BYTES), header);
	sg_put_unaligned_be64(bands->n_blocks - 1, header + 8);
	memcpy(out, header, MIN(RECORD_BYTES, room));
	command->reply.residue_bytes -= (uint32_t)MIN(length, room);
}

void zoned_reset(struct unit *unit, const struct request *request)
{
	const struct bands *bands = &unit->mechanism.bands;

	if (!check_zone_command(unit, request, ACTION_RESET_WRITE_POINTER))
		return;
	struct band zone = band_at(bands, request->lba);
	if (request->command->cdb.bytes[14] & ALL_ZONES_BIT) {
		zone = band_numbered(bands, bands->n_conventional);
		zone.end = bands->n_blocks;
	} else if (zone.lba != request->lba || zone.index < bands->n_conventional) {
		reply_set_sense(&request->command->reply, SENSE_INVALID_FIELD);
		return;
	}
	content_erase(&unit->content, zone.lba, zone.end - zone.lba);
	mechanism_discard(&unit->mechanism, zone.lba, zone.end);
}

bool zoned_admits(const struct unit *unit, const struct request *request)
{
	const struct bands *bands = &unit->mechanism.bands;
	struct reply *reply = &request->command->reply;

	if (unit->nameplate.zoning != SIM_HOST_MANAGED)
		return true;
	struct band zone = band_at(bands, request->lba);
	struct band last = band_at(bands, request->lba + request->n_blocks - 1);
	if (last.index < bands->n_conventional)
		return true;
	if (zone.index >= bands->n_conventional &&
	    request->lba != zone.lba + bands->pointers[zone.index])
		reply_set_sense(reply, SENSE_UNALIGNED_WRITE);
	else if (last.index != zone.index)
		reply_set_sense(reply, SENSE_WRITE_BOUNDARY);
	else
		return true;
	reply->residue_bytes = request->command->length_bytes;
	return false;
}
