#include "support/unit.h"

#include <string.h>

#include "base/rng.h"
#include "proto/sat.h"

static struct ata_registers registers_of(const uint8_t *sense, size_t length)
{
	struct reply reply = {.status = 2, .sense_length = (uint8_t)length};

	memcpy(reply.sense, sense, length);
	return sat_registers(&reply);
}

TEST(return_status_is_wrapped_in_both_forms)
{
	const struct ata_request request = {0xb0, 0xda, 0, 0xc24f00, .want_registers = true};
	const uint8_t long_form[] = {0x85, 6, 0x2c, 0, 0xda, 0, 0, 0, 0, 0, 0x4f, 0, 0xc2, 0, 0xb0, 0};
	const uint8_t short_form[] = {0xa1, 6, 0x2c, 0xda, 0, 0, 0x4f, 0xc2, 0, 0xb0, 0, 0};
	struct cdb cdb = sat_wrap16(&request);

	assert_int_equal(cdb.length, 16);
	assert_memory_equal(cdb.bytes, long_form, 16);
	cdb = sat_wrap12(&request);
	assert_int_equal(cdb.length, 12);
	assert_memory_equal(cdb.bytes, short_form, 12);
}

TEST(a_48_bit_address_is_interleaved)
{
	const struct ata_request request = {0x2f, 0x0102, 0x0304, 0x0a0908070605, ATA_PIO_IN, true};
	const uint8_t expected[] = {0x85, 9, 0x0e, 1, 2, 3, 4, 8, 5, 9, 6, 10, 7, 0, 0x2f, 0};
	struct cdb cdb = sat_wrap16(&request);

	assert_memory_equal(cdb.bytes, expected, 16);
}

TEST(unwrapping_gives_the_request_back)
{
	struct rng rng = rng_seeded(1, 0);

	for (int i = 0; i < 1000; i++) {
		bool extended = i % 3 == 0;
		uint64_t limit = extended ? 0x10000 : 0x100;
		struct ata_request got, sent = {rng_below(&rng, 256),
		                                rng_below(&rng, limit),
		                                rng_below(&rng, limit),
		                                rng_below(&rng, limit * limit * limit),
		                                rng_below(&rng, 3),
		                                extended,
		                                i % 2};
		struct cdb cdb = i % 3 == 1 ? sat_wrap12(&sent) : sat_wrap16(&sent);

		assert_true(sat_unwrap(&cdb, &got));
		assert_true(got.command == sent.command && got.feature == sent.feature &&
		            got.count == sent.count && got.lba == sent.lba &&
		            got.protocol == sent.protocol && got.extended == extended &&
		            got.want_registers == sent.want_registers);
	}
}

TEST(other_commands_and_protocols_do_not_unwrap)
{
	struct ata_request request;

	assert_false(sat_unwrap(&(struct cdb){{0x12}, 6}, &request));
	assert_false(sat_unwrap(&(struct cdb){{0x85, 6 << 1}, 16}, &request));
	assert_false(sat_unwrap(&(struct cdb){{0x85, 4 << 1}, 12}, &request));
}

TEST(registers_come_from_a_whole_descriptor_only)
{
	const uint8_t sense[] = {0x72, 1, 0,    0x1d, 0, 0, 0,    14, 9,    12,   0,
	                         4,    7, 0xff, 7,    1, 7, 0xf4, 7,  0x2c, 0x40, 0x51};
	struct ata_registers registers = registers_of(sense, sizeof(sense));

	assert_true(registers.valid);
	assert_int_equal(registers.status, 0x51);
	assert_int_equal(registers.error, 4);
	assert_int_equal(registers.count, 0xff);
	assert_int_equal(registers.lba, 0x2cf401);
	for (size_t length = 0; length < sizeof(sense); length++)
		assert_false(registers_of(sense, length).valid);
}

TEST(fixed_sense_of_an_hba_holds_registers)
{
	const uint8_t sense[] = {0xf0, 0, 1, 0, 0x50, 0x40, 0, 0x0a, 0x80, 0, 0x4f, 0xc2, 0, 0x1d};
	struct ata_registers registers = registers_of(sense, sizeof(sense));

	assert_true(registers.valid);
	assert_int_equal(registers.status, 0x50);
	assert_int_equal(registers.lba, 0xc24f00);
}

TEST(the_fixed_sense_of_linux_6_1_is_not_trusted)
{
	const uint8_t sense[] = {0x70, 0, 1, 0, 0, 0, 0, 0x0a, 4, 0x51, 0x40, 0, 0, 0x1d, 0, 0, 0, 0};

	assert_false(registers_of(sense, sizeof(sense)).valid);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(return_status_is_wrapped_in_both_forms),
	    cmocka_unit_test(a_48_bit_address_is_interleaved),
	    cmocka_unit_test(unwrapping_gives_the_request_back),
	    cmocka_unit_test(other_commands_and_protocols_do_not_unwrap),
	    cmocka_unit_test(registers_come_from_a_whole_descriptor_only),
	    cmocka_unit_test(fixed_sense_of_an_hba_holds_registers),
	    cmocka_unit_test(the_fixed_sense_of_linux_6_1_is_not_trusted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
