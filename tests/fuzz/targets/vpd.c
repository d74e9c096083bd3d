/* INQUIRY, VPD pages, READ CAPACITY, mode pages and zone reports. */
#include "fuzz/harness/answers.h"
#include "fuzz/harness/product.h"
#include <stdlib.h>
#include <string.h>

static bool filter(const struct answer_head *head)
{
	return !(head->flags & ANSWER_IS_STATUS) &&
	       head->question.opcode != SCSI_OP_ATA_PASS_THROUGH16 &&
	       head->question.opcode != SCSI_OP_LOG_SENSE;
}

static void use(struct drive *drive)
{
	identify_and_show(drive);
	anonymize(drive);
}

/* The drive layer reads into buffers with room to spare, where ASan would miss an overrun. */
static void decode_each(struct input input)
{
	struct answer_head head;
	struct input body;

	input_choose(&input, 1);
	while (answer_next(&input, &head, &body) && body.length) {
		uint8_t *exact = malloc(body.length);
		require(exact, "out of memory");
		memcpy(exact, body.bytes, body.length);
		inquiry_decode(exact, body.length, &(struct inquiry){0});
		vpd_decode(head.question.page, exact, body.length, &(struct vpd){0});
		capacity10_decode(exact, body.length, &(struct capacity){0});
		capacity16_decode(exact, body.length, &(struct capacity){0});
		zone_summary_add(&(struct zone_summary){0}, exact, body.length);
		actuator_vpd_decode(exact, body.length);
		free(exact);
	}
}

static bool run(struct input input)
{
	decode_each(input);
	return answers_run(input, filter, use);
}

static void make_seeds(seed_fn *give)
{
	answers_make_seeds(filter, give);
}

FUZZ_TARGET("vpd", run, make_seeds, 30);
