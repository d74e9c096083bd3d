/* What came back for one command, apart from its data, and what that means. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct reply {
	int os_error; /* errno, when the kernel did not take or finish the command */
	uint8_t status;
	uint8_t host_status;
	uint8_t driver_status;
	uint8_t sense_length;
	uint32_t residue_bytes;
	uint8_t sense[64];
};

enum outcome {
	OUTCOME_GOOD,
	OUTCOME_RECOVERED,    /* good data, after retries inside the drive; also CK_COND's 1/00/1D */
	OUTCOME_UNSUPPORTED,  /* 5/20, 5/24, 5/26 */
	OUTCOME_OUT_OF_RANGE, /* 5/21 */
	OUTCOME_MEDIUM_ERROR, /* also CHECK CONDITION with no usable sense */
	OUTCOME_NOT_READY,
	OUTCOME_PROTECTED, /* write-protected, locked, or reserved by another host */
	OUTCOME_ABORTED,   /* key 0Bh: an ATA abort or a link error */
	OUTCOME_RESET,     /* unit attention or a reset by the host: the command did not run */
	OUTCOME_TIMEOUT,
	OUTCOME_GONE,
	OUTCOME_FAILED, /* anything else */
};

struct sense {
	uint8_t key, asc, ascq;
	bool deferred;
	bool has_information;
	uint64_t information;
};

/* Fixed or descriptor format. False when there is no usable sense. */
bool sense_decode(const uint8_t *bytes, size_t length, struct sense *sense);
/* The residue plays no part: a short reply is normal for all but READ and WRITE. */
enum outcome reply_outcome(const struct reply *reply);
/* One line for a person: "medium error: unrecovered read error (3/11/00)". */
void reply_describe(const struct reply *reply, char *out, size_t size);
/* For back ends that stand in for a drive: CHECK CONDITION with this sense, in fixed format. */
void reply_set_sense(struct reply *reply, uint8_t key, uint8_t asc, uint8_t ascq);
/* The same in descriptor format, with the failing block. */
void reply_set_sense_at(struct reply *reply, uint8_t key, uint8_t asc, uint8_t ascq, uint64_t lba);
