/* The parts of the process that leads a batch. */
#pragma once

#include "qualify/batch.h"
#include "qualify/crew.h"

struct leader {
	const struct batch_request *request;
	struct node batch;    /* batch.json */
	struct node manifest; /* the rows of --destroy-list; missing without one */
	struct node result;
	struct orders orders;
	struct crew crew;
	size_t jobs, per_link;
	int lock;
};

/*
 * admit.c: once the drives are open, gives each its entry in the batch, checks the consent, and
 * has each pass the safety rules. Members that ended meanwhile are left for the caller to record.
 */
MUST_CHECK int leader_admit(struct leader *leader, struct error *err);

/* preview.c: the result of a dry run. */
MUST_CHECK int leader_preview(struct leader *leader, struct error *err);

/* oversee.c: runs the admitted drives to their end, and records what they could not themselves. */
MUST_CHECK int leader_oversee(struct leader *leader, struct error *err);
