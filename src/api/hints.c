#include "api/hints.h"

#include "base/units.h"
#include "health/recovery_control.h"
#include "host/block.h"
#include "host/use.h"
#include "profile/claims.h"
#include "result/finding.h"

#define TOPIC "error-recovery"
#define LIMIT_ASSUMES                                                                              \
	"the limit is on retries of a bad sector; it does not shorten a stall for cleaning"
#define NO_LIMIT_ASSUMES                                                                           \
	"a RAID controller waits about 7 s and the kernel 30 s; for software RAID, raise "             \
	"/sys/block/sdX/device/timeout"

static struct short_text limit_text(double seconds)
{
	return seconds > 0 ? duration_text(seconds) : (struct short_text){"no limit"};
}

static int advise_recovery_control(struct drive *drive, struct node result, struct error *err)
{
	struct recovery_control control;

	if (recovery_control_read(drive, &control, err))
		return -1;
	switch (control.state) {
	case RECOVERY_UNKNOWN:
		result_advise(result, TOPIC, "",
		              "Whether it has error recovery control (SCT ERC) is unknown: "
		              "it gives no sound ATA identity on this path.");
		break;
	case RECOVERY_NOT_OFFERED:
		result_advise(result, TOPIC, NO_LIMIT_ASSUMES,
		              "It has no error recovery control (SCT ERC), so it may retry a bad sector "
		              "for longer than an array waits.");
		break;
	case RECOVERY_UNREAD:
		result_advise(result, TOPIC, "",
		              "It offers error recovery control (SCT ERC); whether that "
		              "is on is unknown, since the limits could not be read on this path.");
		break;
	case RECOVERY_OFF:
		result_advise(result, TOPIC, LIMIT_ASSUMES,
		              "It offers error recovery control (SCT ERC), which is off. `smartctl -l "
		              "scterc,70,70` sets 7 s, usually until power is lost.");
		break;
	case RECOVERY_ON:
		result_advise(
		    result, TOPIC, LIMIT_ASSUMES,
		    "Its error recovery control (SCT ERC) is on: %s for reads, and %s for writes.",
		    limit_text(control.read_seconds).s, limit_text(control.write_seconds).s);
		break;
	}
	return 0;
}

static void advise_on_users(const struct host_disk *disk, struct node result)
{
	struct host_use use;
	struct error unseen;
	char users[300] = "something holds it, as Btrfs and ZFS hold their members";

	/* Users that cannot be seen still refuse the write. */
	int ignored = host_uses_find(disk, 1, &use, &unseen);
	(void)ignored;
	if (use.users.count)
		remarks_join(&use.users, users, sizeof users);
	else if (!disk->sd.name[0] || !host_block_is_claimed(disk))
		return;
	result_advise(
	    result, "in-use", "",
	    "It is in use (%s). Before it can be measured, unmount its file systems, and stop "
	    "its array or export its pool.",
	    users);
}

int hints_advise(struct drive *drive, struct node result, struct error *err)
{
	if (claims_suggest_smr(result) && advise_recovery_control(drive, result, err))
		return -1;
	if (node_has(result, "next_command") && drive_host_disk(drive))
		advise_on_users(drive_host_disk(drive), result);
	return 0;
}
