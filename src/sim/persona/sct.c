/* SMART Command Transport: status, temperature history and error recovery control. */
#include "sim/persona/unit.h"

#include <math.h>
#include <string.h>

enum { ACTION_RECOVERY = 3, ACTION_FEATURES = 4, ACTION_TABLE = 5 };
enum { FUNCTION_SET = 1, FUNCTION_GET = 2, FUNCTION_READ_TABLE = 1, TABLE_TEMPERATURE = 2 };

void page_sct_status(const struct sim_unit *unit, uint8_t *page)
{
	enum { STATE_SELF_TEST = 3 };
	const struct persona_sct *sct = &unit->model->sct;
	struct condition now = condition_now(unit);

	sg_put_unaligned_le16(sct->status_version, page);
	sg_put_unaligned_le16(sct->vendor_version, page + 2);
	sg_put_unaligned_le16(1, page + 4);
	page[10] = unit->notes.running_test ? STATE_SELF_TEST : 0;
	sg_put_unaligned_le16(unit->notes.sct_action, page + 16);
	sg_put_unaligned_le16(unit->notes.sct_function, page + 18);
	if (!isnan(unit->keys->sct_temperature)) {
		page[200] = page[202] = page[204] = (uint8_t)(int8_t)unit->keys->sct_temperature;
		page[201] = page[203] = (uint8_t)NO_TEMPERATURE;
		return;
	}
	page[200] = (uint8_t)now.temperature;
	page[202] = (uint8_t)now.cycle_max;
	page[204] = (uint8_t)now.lifetime_max;
	/* Early drives of version 2 keep no minima. */
	if (sct->status_version < 3)
		return;
	page[201] = (uint8_t)now.cycle_min;
	page[203] = (uint8_t)now.lifetime_min;
	sg_put_unaligned_le32(now.lifetime_max > now.trip, page + 206);
}

void page_sct_history(const struct sim_unit *unit, uint8_t *page)
{
	const struct persona_sct *sct = &unit->model->sct;

	sg_put_unaligned_le16(2, page);
	sg_put_unaligned_le16(sct->sampling_minutes, page + 2);
	sg_put_unaligned_le16(sct->logging_minutes, page + 4);
	page[6] = (uint8_t)condition_now(unit).trip;
	page[7] = (uint8_t)MAX(sct->limit_max, page[6]);
	page[8] = (uint8_t)sct->recommended_min;
	page[9] = (uint8_t)sct->limit_min;
	sg_put_unaligned_le16(sct->history_size, page + 30);
	sg_put_unaligned_le16((uint16_t)((unit->notes.n_samples - 1) % sct->history_size), page + 32);
	memcpy(page + 34, unit->notes.history, sct->history_size);
}

static bool control_recovery(struct sim_unit *unit, unsigned function, unsigned timer,
                             uint16_t limit, struct ata_registers *registers)
{
	if (timer < 1 || timer > COUNT_OF(unit->notes.recovery_deciseconds))
		return false;

	uint16_t *deciseconds = &unit->notes.recovery_deciseconds[timer - 1];

	if (function == FUNCTION_SET)
		*deciseconds = limit;
	registers->count = *deciseconds & 0xff;
	registers->lba = *deciseconds >> 8;
	return function == FUNCTION_SET || function == FUNCTION_GET;
}

bool sct_execute(struct sim_unit *unit, const uint8_t *key_page, struct ata_registers *registers)
{
	uint16_t action = sg_get_unaligned_le16(key_page),
	         function = sg_get_unaligned_le16(key_page + 2);
	uint16_t subject = sg_get_unaligned_le16(key_page + 4);
	bool done = false;

	/* Each action has the capability bit of its own number. */
	if (action > ACTION_TABLE || !(unit->model->sct.capabilities >> action & 1))
		return false;
	if (action == ACTION_RECOVERY)
		done = control_recovery(unit, function, subject, sg_get_unaligned_le16(key_page + 6),
		                        registers);
	if (action == ACTION_FEATURES && function == FUNCTION_GET) {
		*registers = (struct ata_registers){.status = registers->status, .count = 1};
		done = true;
	}
	if (action == ACTION_TABLE)
		done = function == FUNCTION_READ_TABLE && subject == TABLE_TEMPERATURE;
	if (done) {
		unit->notes.sct_action = action;
		unit->notes.sct_function = function;
	}
	return done;
}
