/* INQUIRY, its VPD pages and READ CAPACITY, as a SAS drive, libata, a bridge or a RAID card gives
 * them. */
#include "sim/persona/unit.h"

#include <string.h>

#include "base/text.h"

enum front { FRONT_LIBATA = 1, FRONT_SAS = 2, FRONT_BRIDGE = 4, FRONT_RAID = 8, FRONT_ANY = 15 };
enum { LONGEST_PAGE_BYTES = 572, FIXED_PAGE_BYTES = 64, OPEN_ZONES = 128 };

static enum front front_of(const struct sim_unit *unit)
{
	if (unit->keys->raid)
		return FRONT_RAID;
	if (unit->keys->bridge != BRIDGE_NONE)
		return FRONT_BRIDGE;
	return unit->model->is_sas ? FRONT_SAS : FRONT_LIBATA;
}

static void put_names(const struct sim_unit *unit, uint8_t *reply)
{
	const char *product = unit->persona->name, *revision = unit->persona->firmware;
	size_t first_word = strcspn(product, " ");
	char vendor[9] = "ATA";

	switch (front_of(unit)) {
	case FRONT_LIBATA:
		revision += strlen(revision) > 4 ? 4 : 0;
		break;
	case FRONT_SAS:
		text_copy(vendor, sizeof(vendor), "SGSMR");
		if (product[first_word] && first_word < sizeof(vendor)) {
			text_copy(vendor, first_word + 1, product);
			product += first_word + 1;
		}
		break;
	case FRONT_BRIDGE:
		text_copy(vendor, sizeof(vendor), "SGSMR");
		product = "SIM_USB_BRIDGE";
		revision = "0100";
		break;
	default:
		text_copy(vendor, sizeof(vendor), "DELL");
		product = "PERC H730 Mini";
		revision = "4.30";
	}
	put_padded(reply + 8, 8, vendor);
	put_padded(reply + 16, 16, product);
	put_padded(reply + 32, 4, revision);
}

static size_t standard_data(const struct sim_unit *unit, uint8_t *reply)
{
	enum { LENGTH = 96, SPC_3 = 5, SPC_4 = 6, MULTI_PORT = 0x10, QUEUES = 0x02 };

	reply[2] = unit_is_sas(unit) ? SPC_4 : SPC_3;
	reply[3] = 2;
	reply[4] = LENGTH - 5;
	reply[6] = unit_is_sas(unit) ? MULTI_PORT : 0;
	reply[7] = QUEUES;
	put_names(unit, reply);
	return LENGTH;
}

static size_t serial_page(const struct sim_unit *unit, uint8_t *page)
{
	const struct persona *persona = unit->persona;
	const char *serial = front_of(unit) == FRONT_BRIDGE ? persona->bridge_serial : persona->serial;

	put_padded(page + 4, strlen(serial), serial);
	return 4 + strlen(serial);
}

static size_t put_designator(uint8_t *entry, unsigned header, uint64_t name)
{
	sg_put_unaligned_be16((uint16_t)header, entry);
	entry[3] = sizeof(name);
	sg_put_unaligned_be64(name, entry + 4);
	return 4 + sizeof(name);
}

static size_t designators_page(const struct sim_unit *unit, uint8_t *page)
{
	enum { NAA_OF_UNIT = 0x0103, NAA_OF_SAS_PORT = 0x6193, NAA_OF_SAS_DEVICE = 0x61a3 };
	uint64_t wwn = unit_wwn(unit);
	size_t length = 4;

	if (!unit_is_sas(unit))
		return length + put_designator(page + length, NAA_OF_UNIT, wwn);
	length += put_designator(page + length, NAA_OF_UNIT, wwn + 3 + unit->keys->lun);
	length += put_designator(page + length, NAA_OF_SAS_PORT, wwn + 1);
	return length + put_designator(page + length, NAA_OF_SAS_DEVICE, wwn);
}

static size_t ata_page(const struct sim_unit *unit, uint8_t *page)
{
	put_padded(page + 8, 28, "sgsmr   simulator       1");
	page[36] = 0x34; /* the signature is a register FIS */
	page[56] = ATA_CMD_IDENTIFY;
	page_identify(unit, page + 60);
	return LONGEST_PAGE_BYTES;
}

static size_t limits_page(const struct sim_unit *unit, uint8_t *page)
{
	const struct sim_nameplate *plate = unit->plate;

	sg_put_unaligned_be16((uint16_t)MAX(1, plate->physical_block_bytes / plate->block_bytes),
	                      page + 6);
	return FIXED_PAGE_BYTES;
}

static size_t characteristics_page(const struct sim_unit *unit, uint8_t *page)
{
	enum { HOST_AWARE = 0x10, DRIVE_MANAGED = 0x20, MULTI_ACTUATOR = 0x40 };

	sg_put_unaligned_be16((uint16_t)(unit->plate->rpm ? unit->plate->rpm : 1), page + 4);
	page[7] = unit->model->form_factor;
	page[8] = unit->plate->zoning == SIM_HOST_AWARE ? HOST_AWARE
	          : unit->keys->declare_smr             ? DRIVE_MANAGED
	                                                : 0;
	if (unit->keys->lun && unit_is_sas(unit))
		page[8] |= MULTI_ACTUATOR;
	return FIXED_PAGE_BYTES;
}

static size_t provisioning_page(const struct sim_unit *unit, uint8_t *page)
{
	enum { UNMAP = 0x80, WRITE_SAME_UNMAP = 0x40 };

	/* libata claims the second for every disk. */
	page[5] = unit_is_sas(unit) ? (unit->plate->trim ? UNMAP : 0) : WRITE_SAME_UNMAP;
	return 8;
}

static size_t zoned_page(const struct sim_unit *unit, uint8_t *page)
{
	bool managed = unit->plate->zoning == SIM_HOST_MANAGED;

	if (unit->plate->zoning == SIM_NOT_ZONED)
		return 0;
	page[4] = 1; /* unwritten blocks can be read */
	sg_put_unaligned_be32(managed ? UINT32_MAX : OPEN_ZONES, page + 8);
	sg_put_unaligned_be32(UINT32_MAX, page + 12);
	sg_put_unaligned_be32(managed ? OPEN_ZONES : UINT32_MAX, page + 16);
	return FIXED_PAGE_BYTES;
}

static size_t actuators_page(const struct sim_unit *unit, uint8_t *page)
{
	uint64_t n_blocks = unit->plate->n_blocks;
	uint8_t *range = page + FIXED_PAGE_BYTES;

	if (unit->keys->actuators < 2)
		return 0;
	for (unsigned i = 0; i < unit->keys->actuators; i++, range += 32) {
		uint64_t start = actuator_start(unit, n_blocks, i);

		range[0] = (uint8_t)i;
		sg_put_unaligned_be64(start, range + 8);
		sg_put_unaligned_be64(actuator_start(unit, n_blocks, i + 1) - start, range + 16);
	}
	return (size_t)(range - page);
}

/* A builder returns the page's length, or 0 where this unit lacks the page. */
static const struct {
	uint8_t code;
	unsigned fronts;
	size_t (*build)(const struct sim_unit *unit, uint8_t *page);
} vpd_pages[] = {
    {0x80, FRONT_ANY, serial_page},
    {0x83, FRONT_LIBATA | FRONT_SAS | FRONT_RAID, designators_page},
    {0x89, FRONT_LIBATA, ata_page},
    {0xb0, FRONT_ANY, limits_page},
    {0xb1, FRONT_LIBATA | FRONT_SAS, characteristics_page},
    {0xb2, FRONT_LIBATA | FRONT_SAS, provisioning_page},
    {0xb6, FRONT_LIBATA | FRONT_SAS, zoned_page},
    {0xb9, FRONT_LIBATA | FRONT_SAS, actuators_page},
};

static size_t build_vpd(const struct sim_unit *unit, uint8_t code, uint8_t *page)
{
	for (size_t i = 0; i < COUNT_OF(vpd_pages); i++)
		if (vpd_pages[i].code == code && vpd_pages[i].fronts & front_of(unit))
			return vpd_pages[i].build(unit, page);
	return 0;
}

static size_t list_page(const struct sim_unit *unit, uint8_t *page)
{
	size_t length = 5;

	for (size_t i = 0; i < COUNT_OF(vpd_pages); i++) {
		uint8_t scratch[LONGEST_PAGE_BYTES] = {0};

		if (build_vpd(unit, vpd_pages[i].code, scratch))
			page[length++] = vpd_pages[i].code;
	}
	return length;
}

void answer_inquiry(struct sim_unit *unit)
{
	enum { TYPE_HOST_MANAGED = 0x14 };
	uint8_t reply[LONGEST_PAGE_BYTES] = {unit->plate->zoning == SIM_HOST_MANAGED ? TYPE_HOST_MANAGED
	                                                                             : 0};
	uint8_t code = unit->cdb[2];
	size_t length = 0;

	if (unit->cdb[1] & 1) {
		length = code ? build_vpd(unit, code, reply) : list_page(unit, reply);
		reply[1] = code;
		sg_put_unaligned_be16((uint16_t)(length - 4), reply + 2);
	} else if (!code) {
		length = standard_data(unit, reply);
	}
	if (length)
		unit_send(unit, reply, length, sg_get_unaligned_be16(unit->cdb + 3));
	else
		unit_reject(unit, ASC_BAD_FIELD);
}

void answer_capacity(struct sim_unit *unit)
{
	enum { READ_CAPACITY_10 = 0x25, ACTION_READ_CAPACITY = 0x10, COUNTS_ALL_ZONES = 0x10 };
	const struct sim_nameplate *plate = unit->plate;
	uint8_t reply[32] = {0};

	if (unit->cdb[0] == READ_CAPACITY_10) {
		sg_put_unaligned_be32((uint32_t)MIN(plate->n_blocks - 1, UINT32_MAX), reply);
		sg_put_unaligned_be32(plate->block_bytes, reply + 4);
		unit_send(unit, reply, 8, 8);
	} else if (unit->keys->bridge == BRIDGE_2_TIB) {
		unit_reject(unit, ASC_BAD_OPCODE);
	} else if ((unit->cdb[1] & 0x1f) != ACTION_READ_CAPACITY) {
		unit_reject(unit, ASC_BAD_FIELD);
	} else {
		sg_put_unaligned_be64(plate->n_blocks - 1, reply);
		sg_put_unaligned_be32(plate->block_bytes, reply + 8);
		reply[12] = plate->zoning == SIM_NOT_ZONED ? 0 : COUNTS_ALL_ZONES;
		while ((uint64_t)plate->block_bytes << (reply[13] + 1) <= plate->physical_block_bytes)
			reply[13]++;
		reply[14] = plate->trim ? 0xc0 : 0; /* unmapped blocks read as zeros */
		unit_send(unit, reply, sizeof(reply), sg_get_unaligned_be32(unit->cdb + 10));
	}
}
