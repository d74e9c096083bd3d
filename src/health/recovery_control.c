#include "health/recovery_control.h"

#include <scsi/sg_unaligned.h>

#include "health/fetch.h"

#define LIMIT_UNIT_SECONDS 0.1

int recovery_control_read(struct drive *drive, struct recovery_control *control, struct error *err)
{
	const struct identity *identity = drive_identity(drive);
	const uint16_t needed = SCT_OFFERED | SCT_OFFERS_LIMITS;
	struct readings readings = {.drive = drive};

	*control = (struct recovery_control){RECOVERY_UNKNOWN};
	if (!identity->is_ata || identity->ata.checksum == ATA_CHECKSUM_BAD)
		return 0;
	control->state = RECOVERY_NOT_OFFERED;
	if ((identity->ata.sct_capabilities & needed) != needed)
		return 0;
	control->state = RECOVERY_UNREAD;
	fetch_sct_status(&readings);
	fetch_sct_limits(&readings);
	const struct saved_reply *limits = readings_get(&readings, REPLY_SCT_ERC, 2 * sizeof(uint16_t));
	if (limits) {
		uint16_t reading = sg_get_unaligned_le16(limits->bytes);
		uint16_t writing = sg_get_unaligned_le16(limits->bytes + sizeof(uint16_t));
		*control =
		    (struct recovery_control){reading || writing ? RECOVERY_ON : RECOVERY_OFF,
		                              reading * LIMIT_UNIT_SECONDS, writing * LIMIT_UNIT_SECONDS};
	}
	readings_cleanup(&readings);
	return readings_check_memory(&readings, err);
}
