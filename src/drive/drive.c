#include "drive/drive.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "drive/attach.h"
#include "drive/custody.h"
#include "drive/gate.h"
#include "drive/glitch.h"
#include "drive/state.h"

#define DEFAULT_TIMEOUT_MS 60000
/* A drive can hold several unit attentions, and each takes one command to clear. */
#define MOST_ATTEMPTS 8

/* A reset in the middle could leave one drive's serial beside another's capacity. */
static int read_steady_identity(struct drive *drive, struct identity *identity, struct error *err)
{
	for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
		unsigned n_resets = drive->n_resets;
		memset(identity, 0, sizeof *identity);
		drive->identifying = true;
		int rc = identity_read(drive, identity, err);
		drive->identifying = false;
		if (rc)
			return -1;
		if (drive->n_resets == n_resets)
			return 0;
	}
	return error_set(err, ERROR_SYSTEM, "the drive keeps being reset");
}

int drive_open(struct transport *transport, struct drive **drive, struct error *err)
{
	struct drive *opened = calloc(1, sizeof *opened);

	*drive = NULL;
	if (!opened) {
		transport->ops->close(transport);
		return error_no_memory(err);
	}
	opened->transport = transport;
	if (read_steady_identity(opened, &opened->identity, err)) {
		error_prefix(err, "%s", transport->name);
		drive_close(opened);
		return -1;
	}
	opened->trust = TRUST_CONFIRMED;
	*drive = opened;
	return 0;
}

void drive_close(struct drive *drive)
{
	struct error unreported;
	enum outcome outcome;

	if (!drive)
		return;
	while (drive_reap(drive, &outcome))
		continue;
	/* Callers that can report a failure restore first; this is the last resort. */
	int ignored = drive_settings_restore(drive, &unreported);
	(void)ignored;
	drive->transport->ops->close(drive->transport);
	custody_release(drive->custody);
	free(drive);
}

const struct identity *drive_identity(const struct drive *drive)
{
	return &drive->identity;
}

const struct transport *drive_transport(const struct drive *drive)
{
	return drive->transport;
}

void drive_describe_host(const struct drive *drive, struct node out)
{
	const struct transport *transport = drive->transport;

	node_set_text(out, "name", transport->name);
	node_set_text(out, "back_end", transport->kind);
	if (drive_host_disk(drive))
		host_disk_describe(&drive->disk, out);
	node_set_uint(out, "max_transfer_bytes", transport->max_transfer_bytes);
	node_set_uint(out, "max_depth", transport->max_depth);
	if (transport->shared_link[0])
		node_set_text(out, "shared_link", transport->shared_link);
}

uint64_t drive_now_ns(struct drive *drive)
{
	return drive->transport->ops->now_ns(drive->transport);
}

void drive_sleep_ns(struct drive *drive, uint64_t ns)
{
	drive->transport->ops->sleep_ns(drive->transport, ns);
}

int drive_submit(struct drive *drive, struct command *command, struct error *err)
{
	enum command_class class = gate_classify(command);

	if (class == COMMAND_UNLISTED)
		return error_set(err, ERROR_REFUSED,
		                 "the write gate does not list this form of command %02Xh",
		                 command->cdb.bytes[0]);
	if (class == COMMAND_DESTRUCTIVE && drive->grant != GRANT_WRITES)
		return error_set(err, ERROR_REFUSED, "the write gate refuses a write without consent");
	if (class != COMMAND_READING && drive->trust != TRUST_CONFIRMED)
		return error_set(err, ERROR_SYSTEM,
		                 "the drive was reset and is not confirmed to be the same one");
	command->reply = (struct reply){0};
	command->mismatch = (struct payload_mismatch){0};
	drive->n_in_flight++;
	drive->transport->ops->submit(drive->transport, command);
	return 0;
}

struct command *drive_reap(struct drive *drive, enum outcome *outcome)
{
	struct command *command =
	    drive->n_in_flight ? drive->transport->ops->reap(drive->transport) : NULL;

	if (!command)
		return NULL;
	drive->n_in_flight--;
	*outcome = reply_outcome(&command->reply);
	if (*outcome == OUTCOME_RESET || *outcome == OUTCOME_TIMEOUT || *outcome == OUTCOME_GONE) {
		drive->n_resets++;
		if (drive->trust == TRUST_CONFIRMED)
			drive->trust = TRUST_IN_DOUBT;
	}
	return command;
}

static int confirm_identity(struct drive *drive, struct error *err)
{
	const struct identity *known = &drive->identity;
	struct identity found;

	if (drive->trust != TRUST_LOST) {
		drive->trust = TRUST_IN_DOUBT;
		if (read_steady_identity(drive, &found, err))
			return error_prefix(err, "cannot confirm the drive's identity");
		bool same = identity_same_drive(known, &found) && known->n_blocks == found.n_blocks &&
		            known->block_bytes == found.block_bytes;
		drive->trust = same ? TRUST_CONFIRMED : TRUST_LOST;
	}
	if (drive->trust == TRUST_LOST)
		return error_set(err, ERROR_SYSTEM,
		                 "a different drive now answers at %s in place of %s; it got no write",
		                 drive->transport->name, known->serial);
	return 0;
}

int drive_confirm(struct drive *drive, struct error *err)
{
	if (confirm_identity(drive, err))
		return -1;
	/* A reset while settings are being set again comes back here, and must not nest further. */
	if (drive->reapplying)
		return 0;
	drive->reapplying = true;
	int rc = 0;
	for (int attempt = 0; !rc; attempt++) {
		unsigned n_resets = drive->n_resets;
		rc = drive_settings_reapply(drive, err);
		if (rc || drive->n_resets == n_resets)
			break;
		rc = attempt < MOST_ATTEMPTS ? confirm_identity(drive, err)
		                             : error_set(err, ERROR_SYSTEM, "the drive keeps being reset");
	}
	drive->reapplying = false;
	return rc;
}

int drive_check_unreplaced(struct drive *drive, struct error *err)
{
	uint8_t capacity[8];
	uint32_t length = sizeof capacity;
	enum outcome outcome;
	struct error unanswered;

	/* Unlike TEST UNIT READY, this makes no bridge spin its drive up. */
	if (drive->attention_may_wait && drive->trust == TRUST_CONFIRMED &&
	    !drive_fetch(drive, cdb_read_capacity10(), capacity, &length, &outcome, &unanswered))
		return 0;
	return drive->trust == TRUST_LOST ? confirm_identity(drive, err) : 0;
}

int drive_blame(const struct command *command, const char *what, struct error *err)
{
	char answer[200];

	reply_describe(&command->reply, answer, sizeof answer);
	return error_set(err, ERROR_SYSTEM, "%s: %s", what, answer);
}

/* A signal during SG_IO would orphan the command, or have the kernel send it twice. */
static int run_once(struct drive *drive, struct command *command, enum outcome *outcome,
                    struct error *err)
{
	sigset_t all, before;

	if (command->direction == DATA_IN && command->data)
		memset(command->data, 0, command->length_bytes);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	int rc = drive_submit(drive, command, err);
	if (!rc && !drive_reap(drive, outcome))
		rc = error_set(err, ERROR_SYSTEM, "the transport lost a command");
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	drive->attention_may_wait =
	    command->cdb.bytes[0] == SCSI_OP_INQUIRY || command->cdb.bytes[0] == SCSI_OP_REQUEST_SENSE;
	return rc;
}

int drive_execute(struct drive *drive, struct command *command, struct error *err)
{
	/* Callers take a failed reading for a page that the drive lacks, so a glitch gets a retry. */
	bool may_retry = gate_classify(command) == COMMAND_READING;
	enum outcome outcome = OUTCOME_RESET;

	if (drive->n_in_flight)
		return error_set(err, ERROR_SYSTEM, "an untimed command must wait for the timed ones");
	if (!command->timeout_ms)
		command->timeout_ms = DEFAULT_TIMEOUT_MS;
	for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
		/* Readings too: another drive's must not pass for this one's. */
		if (!drive->identifying && drive->trust != TRUST_CONFIRMED && drive_confirm(drive, err))
			return -1;
		if (run_once(drive, command, &outcome, err))
			return -1;
		if (outcome == OUTCOME_RESET)
			continue;
		if (!may_retry || !glitch_spoilt(command))
			break;
		may_retry = false;
	}
	if (outcome == OUTCOME_RESET || outcome == OUTCOME_TIMEOUT || outcome == OUTCOME_GONE)
		return drive_blame(command, "no answer from the drive", err);
	return 0;
}

int drive_fetch(struct drive *drive, struct cdb cdb, void *data, uint32_t *length,
                enum outcome *outcome, struct error *err)
{
	struct command command = {
	    .cdb = cdb,
	    .direction = *length ? DATA_IN : DATA_NONE,
	    .length_bytes = *length,
	    .data = data,
	};
	int rc = drive_execute(drive, &command, err);

	*outcome = reply_outcome(&command.reply);
	if (rc && *outcome == OUTCOME_GOOD) /* it was never sent */
		*outcome = OUTCOME_FAILED;
	bool came = !rc && (*outcome == OUTCOME_GOOD || *outcome == OUTCOME_RECOVERED);
	*length = came ? *length - MIN(*length, command.reply.residue_bytes) : 0;
	return rc;
}
