/* SCT error recovery control: a limit on how long an ATA drive retries a bad sector. */
#pragma once

#include "drive/drive.h"

struct recovery_control {
	enum {
		RECOVERY_UNKNOWN, /* there is no sound IDENTIFY data */
		RECOVERY_NOT_OFFERED,
		RECOVERY_UNREAD, /* offered, but the limits did not come */
		RECOVERY_OFF,
		RECOVERY_ON,
	} state;
	double read_seconds, write_seconds; /* 0 for no limit */
};

/* Changes nothing, but may wake the drive. */
MUST_CHECK int recovery_control_read(struct drive *drive, struct recovery_control *control,
                                     struct error *err);
