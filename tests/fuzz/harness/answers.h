/*
 * A drive that answers from an input. The first byte chooses a simulated drive, whose recorded
 * answers stand wherever the input has none. Records follow: a `struct answer_head`, then its
 * bytes. Several records for one question are given in turn.
 */
#pragma once

#include "drive/drive.h"
#include "fuzz/harness/target.h"

struct question {
	uint8_t opcode; /* SCSI_OP_ATA_PASS_THROUGH16 for both forms */
	uint8_t page;   /* of SCSI, or the ATA command */
	uint8_t feature, log, log_page;
};

enum answer_flags {
	ANSWER_IS_STATUS = 1, /* status, host status, driver status and sense, in place of data */
	ANSWER_SEALED = 2,    /* each 512 bytes get the checksum that a mutation would have broken */
};

struct answer_head {
	struct question question;
	uint8_t flags;
	uint8_t length[2];
};

/* The answers that a target takes from its input. */
typedef bool answer_filter(const struct answer_head *head);

/* Takes the next record off an input that is past its first byte. */
bool answer_next(struct input *input, struct answer_head *head, struct input *body);
/* Whether these are data, and the answer to this ATA command. */
bool answers_ata(const struct answer_head *head, uint8_t command);
/* Whether these are the data of an ATA log. */
bool answers_ata_log(const struct answer_head *head);
bool answers_sct(const struct answer_head *head);

/* Opens the drive and hands it to `use`. False when it does not open. */
bool answers_run(struct input input, answer_filter *filter, void (*use)(struct drive *drive));
/* One seed for each simulated drive that gives such answers. */
void answers_make_seeds(answer_filter *filter, seed_fn *give);
