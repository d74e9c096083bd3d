/* A report's facts as the identity of a drive. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "smartctl/facts.h"

static void copy_text(char *out, size_t size, const char *text)
{
	char copy[256];

	text_copy(copy, sizeof copy, text);
	const char *trimmed = text_trim(copy);
	text_sanitize(out, size, trimmed, strlen(trimmed));
}

static void read_names(struct node facts, struct identity *id)
{
	struct inquiry *inquiry = &id->inquiry;
	const char *model =
	    node_text(facts, "model_name", node_text(facts, FARM_DRIVE ".model_number", ""));
	char joined[sizeof id->model];

	copy_text(inquiry->vendor, sizeof inquiry->vendor, node_text(facts, "scsi_vendor", ""));
	copy_text(inquiry->product, sizeof inquiry->product, node_text(facts, "scsi_product", ""));
	copy_text(inquiry->revision, sizeof inquiry->revision, node_text(facts, "scsi_revision", ""));
	text_format(joined, sizeof joined, "%s %s",
	            text_equal(inquiry->vendor, "ATA") ? "" : inquiry->vendor, inquiry->product);
	/* smartctl puts a remark in brackets where the drive gives no name. */
	copy_text(id->model, sizeof id->model,
	          inquiry->product[0] ? joined
	          : model[0] == '['   ? ""
	                              : model);
	copy_text(id->serial, sizeof id->serial, facts_serial(facts));
	const char *firmware = node_text(
	    facts, "firmware_version", node_text(facts, FARM_DRIVE ".firmware_rev", inquiry->revision));
	if (firmware[0] != '[' && strcasecmp(firmware, "REDACTED") != 0)
		copy_text(id->firmware, sizeof id->firmware, firmware);
}

/* Who hides a serial number also alters the WWN. Its maker's part, which rules use, is left. */
static void read_wwn(struct node facts, struct identity *id)
{
	const char *unit = node_text(facts, "logical_unit_id", "");

	if (!id->is_ata) {
		size_t length = text_starts_with(unit, "0x") ? strspn(unit + 2, "0123456789abcdef") : 0;
		if (id->serial[0] && (length == 16 || length == 32) && !unit[2 + length])
			text_copy(id->wwn, sizeof id->wwn, unit + 2);
		return;
	}
	if (fact_is_count(facts, "wwn.naa") && fact_is_count(facts, "wwn.oui"))
		text_format(id->wwn, sizeof id->wwn, "%" PRIx64 "%06" PRIx64,
		            fact_count(facts, "wwn.naa", 0xf), fact_count(facts, "wwn.oui", 0xffffff));
	if (id->wwn[0] && id->serial[0] && fact_count(facts, "wwn.id", UINT64_MAX))
		text_append(id->wwn, sizeof id->wwn, "%09" PRIx64,
		            fact_count(facts, "wwn.id", 0xfffffffff));
}

static uint32_t block_size(struct node facts, const char *path, const char *farm_path)
{
	uint64_t bytes = node_uint(facts, path, node_uint(facts, farm_path, 0));

	return bytes >= ATA_PAGE_BYTES && bytes <= MIB ? (uint32_t)bytes : 0;
}

static void read_geometry(struct node facts, struct identity *id)
{
	uint64_t bytes = node_uint(facts, "user_capacity.bytes", 0);
	int64_t rpm =
	    node_int(facts, "rotation_rate", node_int(facts, FARM_DRIVE ".rotation_rate", -1));

	id->block_bytes = block_size(facts, "logical_block_size", FARM_DRIVE ".logical_sector_size");
	id->physical_block_bytes =
	    block_size(facts, "physical_block_size", FARM_DRIVE ".physical_sector_size");
	if (id->block_bytes)
		id->n_blocks = bytes ? bytes / id->block_bytes
		                     : fact_count(facts, FARM_DRIVE ".device_capacity_in_sectors",
		                                  INT64_MAX / id->block_bytes);
	id->rotation_rate = rpm ? rotation_rate_of((uint16_t)CLAMP(rpm, 0, UINT16_MAX)) : 0;
	id->capacity.physical_block_bytes = id->physical_block_bytes;
}

static enum recording declared_recording(struct node facts, const struct identity *id)
{
	const char *zones = node_text(facts, "zoned_device.capabilities", "");
	const char *farm = node_text(facts, FARM_DRIVE ".drive_recording_type", "");

	if (text_equal(zones, "device_managed"))
		return RECORDING_DM_SMR;
	if (text_equal(zones, "host_aware"))
		return RECORDING_HOST_AWARE;
	if (text_equal(zones, "host_managed") ||
	    node_int(facts, "device_type.scsi_value", 0) == DEVICE_TYPE_HOST_MANAGED)
		return RECORDING_HOST_MANAGED;
	if (id->rotation_rate && (text_alike(farm, "SMR") || text_alike(farm, "CMR")))
		return text_alike(farm, "SMR") ? RECORDING_DM_SMR : RECORDING_CMR;
	return !zones[0] && facts_tell_of_trim_and_zones(facts) ? RECORDING_UNDECLARED
	                                                        : RECORDING_UNKNOWN;
}

static void read_ata(struct node facts, struct identity *id)
{
	struct ata_identity *ata = &id->ata;
	bool available = node_bool(facts, "smart_support.available", false);

	ata->n_sectors = id->n_blocks;
	ata->sector_bytes = id->block_bytes;
	ata->physical_sector_bytes = id->physical_block_bytes;
	ata->trim = node_bool(facts, "trim.supported", false);
	ata->trim_deterministic = node_bool(facts, "trim.deterministic", false);
	ata->trim_zeroes = node_bool(facts, "trim.zeroed", false);
	ata->sct_capabilities = (uint16_t)fact_count(facts, "ata_sct_capabilities.value", UINT16_MAX);
	if (node_has(facts, available ? "smart_support.enabled" : "smart_support.available"))
		ata->features[ATA_FEATURE_SMART] = (struct ata_feature_state){
		    true, available, node_bool(facts, "smart_support.enabled", false)};
	if (facts_warn(facts, "Drive Identity Structure error"))
		ata->checksum = ATA_CHECKSUM_BAD;
	id->locked = node_bool(facts, "ata_security.locked", false) ||
	             node_uint(facts, "ata_security.state", 0) & ATA_SECURITY_LOCKED;
}

static bool says_anything(const struct smartctl_report *report, const struct identity *id)
{
	static const char *const parts[] = {
	    "smart_status",     "ata_smart_",  "ata_sct_",      "ata_device_",   "ata_pending_",
	    "ata_failed_",      "sata_phy_",   "scsi_grown_",   "scsi_error_",   "scsi_self_test_",
	    "scsi_background_", "scsi_start_", "scsi_sas_port", "scsi_pending_", "seagate_farm_log",
	    "temperature",      "power_on_",
	};

	node_each (member, tree_root(report->facts))
		for (size_t i = 0; i < COUNT_OF(parts); i++)
			if (text_starts_with(member.key, parts[i]))
				return true;
	return id->model[0];
}

static int refuse_empty(struct node facts, struct error *err)
{
	const char *message = node_text(facts, "smartctl.messages.0.string", NULL);

	if (message)
		return error_set(err, ERROR_USAGE, "smartctl read nothing from the drive; it said: %s",
		                 message);
	return error_set(err, ERROR_USAGE,
	                 "this output of smartctl says nothing about the drive; `smartctl -x` does");
}

static bool is_nvme(struct node facts)
{
	return strcasecmp(node_text(facts, "device.protocol", ""), "NVMe") == 0;
}

bool smartctl_is_empty(const struct smartctl_report *report)
{
	struct identity identity;
	struct error ignored;

	/* `smartctl --scan` lists "devices", and asks none of them. */
	return !node_has(tree_root(report->facts), "devices") &&
	       smartctl_identity(report, &identity, &ignored) && !is_nvme(tree_root(report->facts)) &&
	       !says_anything(report, &identity);
}

int smartctl_identity(const struct smartctl_report *report, struct identity *identity,
                      struct error *err)
{
	struct node facts = tree_root(report->facts);
	const char *protocol = node_text(facts, "device.protocol", "");
	const char *type = node_text(facts, "device_type.name", "disk");

	*identity = (struct identity){.is_ata = strcasecmp(protocol, "SCSI") != 0 &&
	                                        !node_has(facts, "scsi_product")};
	if (is_nvme(facts))
		return error_set(err, ERROR_USAGE,
		                 "this report is of an NVMe device; sgsmr knows SATA and SAS drives only");
	read_names(facts, identity);
	if (!says_anything(report, identity))
		return refuse_empty(facts, err);
	if (!identity->is_ata && inquiry_names_raid_volume(&identity->inquiry))
		return error_set(err, ERROR_USAGE,
		                 "this report is of a RAID volume (%s), which hides its drives; smartctl "
		                 "reads each with an option such as `-d megaraid,0`",
		                 identity->model);
	if (!strcasestr(type, "disk") && !strcasestr(type, "zoned"))
		return error_set(err, ERROR_USAGE, "this report is not of a disk; its device type is %s",
		                 type);
	read_wwn(facts, identity);
	read_geometry(facts, identity);
	identity->declared = declared_recording(facts, identity);
	if (identity->is_ata)
		read_ata(facts, identity);
	return 0;
}
