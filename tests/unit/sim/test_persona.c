#include "support/unit.h"

#include <scsi/sg_unaligned.h>
#include <stdlib.h>
#include <string.h>

#include "base/rng.h"
#include "proto/sat.h"
#include "sim/persona.h"

#define MINUTE (60 * NS_PER_S)

struct rig {
	struct persona *persona;
	struct sim_vitals vitals;
	uint8_t page[512];
};

/* A drive of 96 GB, whose long self-test takes 10 minutes. `key` may be NULL. */
static void start(struct rig *rig, const char *model, const char *key, const char *value)
{
	const struct sim_nameplate plate = {model, "SIM0001", 1, 187500000, 512, 4096, 7200};

	*rig = (struct rig){.vitals.first_bad_lba = UINT64_MAX};
	assert_ok(persona_new(model, &rig->persona, &failure));
	if (key)
		assert_ok(
		    option_set(persona_options, persona_settings(rig->persona), key, value, &failure));
	persona_start(rig->persona, &plate, &rig->vitals, true);
}

static struct reply send(struct rig *rig, struct cdb cdb, enum direction direction)
{
	struct command command = {cdb, direction, sizeof(rig->page), rig->page};

	persona_answer(rig->persona, &rig->vitals, &command);
	return command.reply;
}

static struct reply smart(struct rig *rig, uint8_t feature, uint8_t low, enum ata_protocol protocol)
{
	const struct ata_request request = {0xb0, feature, 1, 0xc24f00U | low, protocol};

	return send(rig, sat_wrap16(&request), protocol == ATA_PIO_OUT ? DATA_OUT : DATA_IN);
}

static uint8_t byte_of_log(struct rig *rig, uint8_t address, size_t offset)
{
	assert_int_equal(smart(rig, 0xd5, address, ATA_PIO_IN).status, 0);
	return rig->page[offset];
}

static uint8_t self_test_status(struct rig *rig)
{
	assert_int_equal(smart(rig, 0xd0, 0, ATA_PIO_IN).status, 0);
	return rig->page[363];
}

TEST(load_heats_the_drive_and_idling_cools_it)
{
	struct rig rig;

	start(&rig, "WD6000HLHX", "heat", "20");
	assert_int_equal(byte_of_log(&rig, 0xe0, 200), 32);
	rig.vitals.now_ns = rig.vitals.busy_ns = 10 * MINUTE;
	assert_int_equal(byte_of_log(&rig, 0xe0, 200), 45);
	rig.vitals.now_ns += 60 * MINUTE;
	assert_int_equal(byte_of_log(&rig, 0xe0, 200), 32);
	assert_int_equal(byte_of_log(&rig, 0xe0, 202), 45);

	memset(rig.page, 0, sizeof(rig.page));
	memcpy(rig.page, (uint8_t[]){5, 0, 1, 0, 2}, 5);
	assert_int_equal(smart(&rig, 0xd6, 0xe0, ATA_PIO_OUT).status, 0);
	assert_int_equal(byte_of_log(&rig, 0xe1, 0), 2);
	assert_int_equal(rig.page[34 + sg_get_unaligned_le16(rig.page + 32) - 60], 45);
	persona_free(rig.persona);
}

TEST(a_self_test_takes_its_time_and_is_logged)
{
	struct rig rig;

	start(&rig, "cmr", "hours", "100");
	smart(&rig, 0xd4, 2, ATA_NON_DATA);
	rig.vitals.now_ns = 5 * MINUTE;
	assert_int_equal(self_test_status(&rig), 0xf5);
	assert_int_equal(byte_of_log(&rig, 6, 508), 0);
	rig.vitals.now_ns = 600 * MINUTE;
	assert_int_equal(self_test_status(&rig), 0);
	assert_int_equal(byte_of_log(&rig, 6, 508), 1);
	assert_memory_equal(rig.page + 2, ((uint8_t[]){2, 0, 100, 0}), 4);

	rig.vitals.first_bad_lba = 93750000;
	smart(&rig, 0xd4, 2, ATA_NON_DATA);
	rig.vitals.now_ns += 6 * MINUTE;
	assert_int_equal(byte_of_log(&rig, 6, 27), 0x75);
	assert_int_equal(sg_get_unaligned_le32(rig.page + 31), 93750000);
	persona_free(rig.persona);
}

TEST(a_stuck_self_test_stays_until_it_is_aborted)
{
	struct rig rig;

	start(&rig, "cmr", "self-test", "stuck");
	smart(&rig, 0xd4, 2, ATA_NON_DATA);
	rig.vitals.now_ns = 5000 * MINUTE;
	assert_int_equal(self_test_status(&rig), 0xf1);
	smart(&rig, 0xd4, 0x7f, ATA_NON_DATA);
	assert_int_equal(self_test_status(&rig), 0x11);
	persona_free(rig.persona);
}

TEST(only_the_chosen_read_of_smart_data_times_out)
{
	struct rig rig;

	start(&rig, "cmr", "smart-timeout", "2");
	for (int i = 1; i <= 3; i++)
		assert_int_equal(smart(&rig, 0xd0, 0, ATA_PIO_IN).host_status, i == 2 ? 3 : 0);
	persona_free(rig.persona);
}

TEST(mode_select_changes_the_caches_of_a_sas_drive)
{
	struct rig rig;

	start(&rig, "sas", NULL, NULL);
	assert_int_equal(send(&rig, cdb_mode_sense10(8, 28), DATA_IN).residue_bytes, 512 - 28);
	assert_int_equal(rig.page[10], 0x04);
	rig.page[10] = 0;
	rig.page[20] = 0x20;
	assert_int_equal(send(&rig, cdb_mode_select10(28), DATA_OUT).status, 0);
	assert_false(rig.vitals.write_cache || rig.vitals.look_ahead);
	persona_free(rig.persona);
}

TEST(a_sas_drive_shows_a_running_test_and_refuses_a_second)
{
	struct rig rig;

	start(&rig, "sas", "self-test", "running");
	rig.vitals.now_ns = 5 * MINUTE;
	send(&rig, cdb_request_sense(18), DATA_IN);
	assert_memory_equal(rig.page + 12, ((uint8_t[]){4, 9, 0, 0x80, 0x7f, 0xff}), 6);
	assert_int_equal(send(&rig, cdb_send_diagnostic(1), DATA_NONE).status, 2);
	assert_int_equal(send(&rig, cdb_send_diagnostic(4), DATA_NONE).status, 0);
	send(&rig, cdb_log_sense(0x10, 512), DATA_IN);
	assert_int_equal(rig.page[8], 2 << 5 | 1);
	persona_free(rig.persona);
}

static struct cdb random_cdb(struct rng *rng)
{
	const uint8_t opcodes[] = {0x03, 0x12, 0x15, 0x1a, 0x1b, 0x1d, 0x25,
	                           0x37, 0x4d, 0x55, 0x5a, 0x9e, 0xb7};
	const uint8_t commands[] = {0xb0, 0xb0, 0x2f, 0xec, 0xef, 0xe5, 0xe0};
	const uint8_t logs[] = {0, 1, 2, 3, 4, 6, 7, 0x11, 0x47, 0xa6, 0xe0, 0xe1};
	const uint8_t pages[] = {0,    2,    3,    8,    0x0d, 0x0e, 0x10,
	                         0x15, 0x18, 0x2f, 0x3f, 0x83, 0x89, 0xb9};
	struct ata_request request = {commands[rng_below(rng, sizeof(commands))],
	                              0xd0 + rng_below(rng, 11), rng_below(rng, 3),
	                              logs[rng_below(rng, sizeof(logs))], rng_below(rng, 3)};
	struct cdb cdb = {{opcodes[rng_below(rng, sizeof(opcodes))]}, 12};

	request.lba |= request.command == 0xb0 ? 0xc24f00 : rng_below(rng, 6) << 8;
	if (rng_below(rng, 2))
		return sat_wrap16(&request);
	for (size_t i = 1; i < sizeof(cdb.bytes); i++)
		cdb.bytes[i] = rng_below(rng, 2) ? 0 : (uint8_t)rng_next(rng);
	cdb.bytes[2] = pages[rng_below(rng, sizeof(pages))];
	return cdb;
}

TEST(any_command_and_any_saved_state_stay_within_the_buffer)
{
	const char *const models[] = {"ST8000AS0002", "WD6000HLHX", "WD3000GLFS", "ssd", "sas", "sas"};
	struct rng rng = rng_seeded(3, 0);

	for (size_t i = 0; i < 4 * COUNT_OF(models); i++) {
		struct rig rig;

		start(&rig, models[i % COUNT_OF(models)],
		      i / COUNT_OF(models) % 2 ? "actuators" : "farm-hours", "8");
		for (size_t k = 0; k < COUNT_OF(rig.vitals.notebook); k++)
			rig.vitals.notebook[k] = rng_next(&rng);
		for (int k = 0; k < 1000; k++) {
			uint32_t length = 1 + rng_below(&rng, 1100);
			struct command command = {random_cdb(&rng), rng_below(&rng, 3), length,
			                          calloc(1, length)};

			rig.vitals.now_ns += rng_below(&rng, MINUTE);
			persona_answer(rig.persona, &rig.vitals, &command);
			assert_true(command.reply.residue_bytes <= length);
			free(command.data);
		}
		persona_free(rig.persona);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(load_heats_the_drive_and_idling_cools_it),
	    cmocka_unit_test(a_self_test_takes_its_time_and_is_logged),
	    cmocka_unit_test(a_stuck_self_test_stays_until_it_is_aborted),
	    cmocka_unit_test(only_the_chosen_read_of_smart_data_times_out),
	    cmocka_unit_test(mode_select_changes_the_caches_of_a_sas_drive),
	    cmocka_unit_test(a_sas_drive_shows_a_running_test_and_refuses_a_second),
	    cmocka_unit_test(any_command_and_any_saved_state_stay_within_the_buffer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
