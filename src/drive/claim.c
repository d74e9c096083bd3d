#include "drive/claim.h"

#include "base/text.h"
#include "drive/state.h"

static int check(struct drive *drive, const struct consent *consent, struct error *err)
{
	if (!text_equal(drive->transport->kind, "sim"))
		return error_set(err, ERROR_REFUSED, "cannot rule out that %s is in use",
		                 drive->transport->name);
	if (drive->identity.declared == DECLARED_HOST_MANAGED)
		return error_set(err, ERROR_REFUSED, "%s is host-managed SMR and takes no random writes",
		                 drive->transport->name);
	if (consent->serial && !text_equal(consent->serial, drive->identity.serial))
		return error_set(err, ERROR_REFUSED, "the serial of %s is not '%s'", drive->transport->name,
		                 consent->serial);
	return 0;
}

int drive_claim_preview(struct drive *drive, const struct consent *consent, struct node out,
                        struct error *err)
{
	struct error refusal;

	node_array(out, "in_use");
	node_array(out, "signatures");
	if (check(drive, consent, &refusal))
		node_set_text(out, "refusal", refusal.text);
	return tree_check(out, err);
}

int drive_claim(struct drive *drive, const struct consent *consent, struct error *err)
{
	if (check(drive, consent, err))
		return -1;
	drive->grant = MAX(drive->grant, GRANT_CLAIMED);
	return 0;
}

int drive_unlock_writes(struct drive *drive, struct error *err)
{
	if (drive->grant == GRANT_NONE)
		return error_set(err, ERROR_REFUSED, "the drive was not claimed for writing");
	drive->grant = GRANT_WRITES;
	return 0;
}
