#include "health/declaration.h"

#include "health/fetch.h"

enum recording declaration_among(const struct identity *identity, const struct replies *pages)
{
	const struct saved_reply *log = replies_find(pages, reply_name(REPLY_ATA_LOG, ATA_LOG_FARM).s);
	struct farm farm;

	if (!log)
		log = replies_find(pages, reply_name_of_log_page(LOG_PAGE_FARM, LOG_SUBPAGE_FARM).s);
	if (identity->declared != RECORDING_UNDECLARED || !identity->rotation_rate || !log ||
	    !farm_decode(log->bytes, log->length, &farm) || farm.recording == FARM_UNSTATED)
		return identity->declared;
	return farm.recording == FARM_SMR ? RECORDING_DM_SMR : RECORDING_CMR;
}

static bool may_have_farm(const struct identity *identity)
{
	return identity->is_ata ? !identity->ata_blocked : !identity->raid_volume && identity->wwn[0];
}

static bool may_be_asleep(struct drive *drive)
{
	if (drive_transport(drive)->replays)
		return false;
	enum power_mode mode = drive_power_mode(drive);
	return mode == POWER_MODE_UNKNOWN || mode == POWER_MODE_STANDBY;
}

int declaration_read(struct drive *drive, bool may_wake, enum recording *declared,
                     struct error *err)
{
	const struct identity *identity = drive_identity(drive);
	struct readings readings = {.drive = drive};

	*declared = identity->declared;
	if (identity->declared != RECORDING_UNDECLARED || !may_have_farm(identity) ||
	    !identity->rotation_rate || (!may_wake && may_be_asleep(drive)))
		return 0;
	if (identity->is_ata) {
		fetch_log_directory(&readings);
		fetch_farm(&readings);
	} else {
		fetch_log_list(&readings);
		fetch_subpage_list(&readings);
		fetch_scsi_farm(&readings);
	}
	*declared = declaration_among(identity, &readings.replies);
	readings_cleanup(&readings);
	return readings_check_memory(&readings, err);
}
