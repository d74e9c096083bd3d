#include "support/unit.h"

#include <scsi/sg_unaligned.h>
#include <stdlib.h>
#include <string.h>

#include "base/rng.h"
#include "proto/ata_identify.h"
#include "proto/inquiry.h"
#include "proto/layout.h"

static void put_word(uint8_t *page, size_t index, uint16_t value)
{
	sg_put_unaligned_le16(value, page + 2 * index);
}

static struct ata_identity decoded(uint8_t *page)
{
	struct ata_identity identity;

	put_word(page, 27, 'A' << 8 | 'B');
	assert_null(ata_identity_decode(page, 512, &identity));
	return identity;
}

TEST(pages_that_are_no_identity_are_named)
{
	uint8_t page[512] = {0};
	struct ata_identity identity;

	assert_contains(ata_identity_decode(page, 511, &identity), "short");
	assert_contains(ata_identity_decode(page, 512, &identity), "blank");
	memset(page, 0xff, sizeof(page));
	assert_contains(ata_identity_decode(page, 512, &identity), "not that of an ATA disk");
}

TEST(a_4kn_drive_counts_in_its_own_sectors)
{
	uint8_t page[512] = {0};

	put_word(page, 83, 0x4400);
	put_word(page, 102, 1);
	put_word(page, 106, 0x5000);
	put_word(page, 117, 2048);
	assert_int_equal(decoded(page).sector_bytes, 4096);
	assert_int_equal(decoded(page).physical_sector_bytes, 4096);
	assert_int_equal(decoded(page).n_sectors, UINT64_C(1) << 32);
	put_word(page, 69, 0x0008);
	put_word(page, 232, 2);
	assert_int_equal(decoded(page).n_sectors, UINT64_C(2) << 32);
	put_word(page, 117, 0);
	assert_int_equal(decoded(page).n_sectors, 0);
}

TEST(unsigned_words_say_nothing)
{
	uint8_t page[512] = {0};
	char version[96];

	memset(page + 2 * 69, 0xff, 2 * (255 - 69));

	struct ata_identity identity = decoded(page);

	ata_version_name(&identity, version, sizeof(version));
	assert_string_equal(version, "");
	assert_false(identity.features[ATA_FEATURE_WRITE_CACHE].known);
	assert_false(identity.wwn || identity.trim || identity.zoned_code || identity.security ||
	             identity.link_speeds || identity.queue_depth || identity.sct_capabilities);
	assert_int_equal(rotation_rate_of(identity.rotation_code), -1);
	assert_int_equal(identity.sector_bytes, 512);
}

TEST(standard_data_does_not_pass_for_a_vpd_page)
{
	const uint8_t standard[36] = "\0\0\6\2\37\0\0\0Vendor  Product         0100";
	struct vpd vpd = {0};

	assert_false(vpd_decode(VPD_PAGE_LIST, standard, sizeof(standard), &vpd));
	assert_false(vpd_decode(VPD_PAGE_SERIAL, standard, sizeof(standard), &vpd));
}

TEST(the_wwn_is_that_of_the_logical_unit)
{
	const uint8_t page[] = "\0\x83\0\x30"
	                       "\x61\x93\0\x08\x50\0\0\0\0\0\0\x01"
	                       "\x01\x03\0\x08\x50\0\0\0\0\0\0\x02"
	                       "\x01\x02\0\x08\x11\0\0\0\0\0\0\x03"
	                       "\x01\x03\0\x08\x50\0\0\0\0\0\0\0";
	struct vpd vpd = {0};

	assert_true(vpd_decode(VPD_PAGE_DESIGNATORS, page, sizeof(page) - 1, &vpd));
	assert_string_equal(vpd.unit_name, "5000000000000002");
	assert_int_equal(vpd.port_protocol, SCSI_PROTOCOL_SAS);
}

TEST(capacity_holds_protection_and_rejects_nonsense)
{
	uint8_t reply[32] = {[7] = 99, [10] = 2, [11] = 8, [12] = 0x03, [13] = 3};
	struct capacity capacity;

	assert_true(capacity16_decode(reply, sizeof(reply), &capacity));
	assert_int_equal(capacity.n_blocks, 100);
	assert_int_equal(capacity.block_bytes, 520);
	assert_int_equal(capacity.physical_block_bytes, 4160);
	assert_int_equal(capacity.protection_type, 2);
	memset(reply, 0xff, 8);
	assert_false(capacity16_decode(reply, sizeof(reply), &capacity));
	assert_false(capacity10_decode(reply + 16, 8, &capacity));
}

TEST(raid_volumes_and_bridge_serials_are_known_by_name)
{
	assert_true(
	    inquiry_names_raid_volume(&(struct inquiry){.vendor = "HP", .product = "LOGICAL VOLUME"}));
	assert_true(
	    inquiry_names_raid_volume(&(struct inquiry){.vendor = "AVAGO", .product = "MR9361-8i"}));
	assert_false(
	    inquiry_names_raid_volume(&(struct inquiry){.vendor = "HP", .product = "EG0600FBVFP"}));
	assert_false(inquiry_names_raid_volume(
	    &(struct inquiry){.vendor = "VMware", .product = "Virtual disk"}));
	assert_true(serial_is_placeholder("152D00539000"));
	assert_true(serial_is_placeholder("FFFFFFFF"));
	assert_false(serial_is_placeholder("Z840ABCD"));
	assert_false(serial_is_placeholder(""));
}

static void put_zone(uint8_t *reply, size_t index, uint16_t kind, uint64_t start, uint64_t blocks)
{
	uint8_t *zone = reply + 64 * (index + 1);

	sg_put_unaligned_be16(kind, zone);
	sg_put_unaligned_be64(blocks, zone + 8);
	sg_put_unaligned_be64(start, zone + 16);
}

TEST(zones_are_counted_once_and_only_while_they_follow_on)
{
	uint8_t reply[256] = {[3] = 192, [15] = 249};
	struct zone_summary zones = {0};

	put_zone(reply, 0, 0x0100, 0, 100);
	put_zone(reply, 1, 0x0342, 100, 100);
	put_zone(reply, 2, 0x03e0, 200, 51);
	assert_true(zone_summary_add(&zones, reply, sizeof(reply)));
	assert_false(zone_summary_add(&zones, reply, sizeof(reply)));
	assert_int_equal(zones.n_zones, 2);
	put_zone(reply, 0, 0x03e0, 200, 50);
	assert_true(zone_summary_add(&zones, reply, 128));
	assert_int_equal(zones.next_lba, zones.n_blocks);
	assert_int_equal(zones.smallest_blocks, 50);
	assert_int_equal(zones.n_of_type[3], 2);
	assert_int_equal(zones.n_in_condition[0xe], 1);
	assert_int_equal(zones.n_non_sequential, 1);
}

TEST(overlapping_actuator_ranges_are_dropped)
{
	uint8_t page[512] = {2, [64 + 16] = 100, [96 + 8] = 100, [96 + 16] = 50};

	assert_int_equal(actuator_log_decode(page, sizeof(page)).count, 2);
	assert_int_equal(actuator_log_decode(page, sizeof(page)).ranges[1].n_blocks, 50);
	assert_int_equal(actuator_log_decode(page, 127).count, 0);
	page[96 + 8] = 99;
	assert_int_equal(actuator_log_decode(page, sizeof(page)).count, 0);
}

static void assert_printable(const char *text)
{
	for (; *text; text++)
		assert_true((uint8_t)*text >= ' ' && *text != 0x7f);
}

/* The buffer has the exact length, so that the sanitizer sees any read beyond it. */
TEST(random_replies_give_printable_text_and_sizes_that_fit)
{
	const enum vpd_page pages[] = {0x00, 0x80, 0x83, 0xb0, 0xb1, 0xb2, 0xb6, 0xb9};
	struct rng rng = rng_seeded(2, 0);

	for (int i = 0; i < 4000; i++) {
		size_t length = 2 + rng_below(&rng, i % 2 ? 700 : 40);
		uint8_t *reply = malloc(length);
		struct ata_identity ata;
		struct inquiry inquiry = {0};
		struct vpd vpd = {0};
		struct capacity capacity = {0};
		struct zone_summary zones = {0};

		assert_non_null(reply);
		for (size_t k = 0; k < length; k++)
			reply[k] = rng_below(&rng, 3) ? 0 : (uint8_t)rng_next(&rng);
		reply[1] = pages[rng_below(&rng, COUNT_OF(pages))];
		ata_identity_decode(reply, length, &ata);
		inquiry_decode(reply, length, &inquiry);
		vpd_decode(reply[1], reply, length, &vpd);
		capacity16_decode(reply, length, &capacity);
		zone_summary_add(&zones, reply, length);
		assert_printable(ata.model);
		assert_printable(inquiry.product);
		assert_printable(vpd.serial);
		assert_true((double)capacity.n_blocks * capacity.block_bytes <= 0x1p63);
		assert_true(zones.next_lba <= zones.n_blocks);
		assert_true(actuator_log_decode(reply, length).count <= MOST_ACTUATORS);
		assert_true(actuator_vpd_decode(reply, length).count <= MOST_ACTUATORS);
		free(reply);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(pages_that_are_no_identity_are_named),
	    cmocka_unit_test(a_4kn_drive_counts_in_its_own_sectors),
	    cmocka_unit_test(unsigned_words_say_nothing),
	    cmocka_unit_test(standard_data_does_not_pass_for_a_vpd_page),
	    cmocka_unit_test(the_wwn_is_that_of_the_logical_unit),
	    cmocka_unit_test(capacity_holds_protection_and_rejects_nonsense),
	    cmocka_unit_test(raid_volumes_and_bridge_serials_are_known_by_name),
	    cmocka_unit_test(zones_are_counted_once_and_only_while_they_follow_on),
	    cmocka_unit_test(overlapping_actuator_ranges_are_dropped),
	    cmocka_unit_test(random_replies_give_printable_text_and_sizes_that_fit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
