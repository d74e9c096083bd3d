/* What the leader of a batch and each drive's worker process share. */
#pragma once

#include <limits.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "drive/identity.h"
#include "qualify/plan.h"

/* What a worker is waiting for; the leader answers by setting AWAITS_NOTHING and posting `go`. */
enum awaits {
	AWAITS_NOTHING,
	AWAITS_CONSENT, /* the drive is open */
	AWAITS_FOLDER,  /* it has passed the safety rules */
	AWAITS_START,
	AWAITS_LINK,
};

struct post {
	sem_t go;
	_Atomic enum awaits awaits;
	_Atomic enum link_use link_use; /* what it has, or awaits */
	atomic_bool stop, ended;
	atomic_uint heartbeat;

	/* From the worker, by AWAITS_CONSENT. */
	bool opened, simulated;
	struct identity identity;
	char address[48], slot[96], shared_link[128], node[64];
	double expected_seconds, alone_seconds; /* the second is the part that needs LINK_ALONE */

	/* From the leader, with its answers. */
	char consent_serial[256], folder[PATH_MAX];
	unsigned n_sharing; /* drives on its link, itself included */

	/* From the worker, as it goes. Only shown, so a torn reading does no harm. */
	char stage[64], activity[24];
	double fraction, seconds_left;
	int celsius;

	char preview[8192]; /* JSON of drive_claim_preview() */
	struct error error; /* what ended the worker and is not in the dossier */
};

/* What all workers of a batch are told. */
struct orders {
	int (*open)(const char *name, struct drive **drive, struct error *err);
	const char *folder;
	struct node plan, profiles;
	uint64_t seed;
	bool dry_run, resume, overwrite;
	sem_t *bell; /* wakes the leader */
};

/* The whole life of a worker, in its own process. */
void worker_run(const struct orders *orders, const char *name, struct post *post);
