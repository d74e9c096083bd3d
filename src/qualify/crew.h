/* The worker processes of a batch, one for each drive, as their leader sees them. */
#pragma once

#include <sys/types.h>

#include "base/progress.h"
#include "qualify/post.h"

struct member {
	const char *name;
	struct post *post;
	pid_t process;
	bool alive;
	bool dismissed;    /* told to stop, or given up: what became of it is dealt with */
	bool hung;         /* killed by the watchdog */
	bool admitted;     /* has passed the safety rules, so nobody waits for it any more */
	bool started;      /* counts against the number of jobs */
	struct node entry; /* among the batch's "drives" */
	size_t link;       /* the first member on the same link */
	unsigned last_heartbeat;
	double silent_seconds;
};

struct crew {
	struct member *members;
	size_t n_members;
	double watchdog_seconds;
	struct observer observer;
	struct progress progress; /* what the observer is shown */
	bool interrupted;
	struct shared_memory *shared;
	uint64_t last_look_ns;
};

MUST_CHECK int crew_init(struct crew *crew, size_t most_members, struct error *err);
/* Stops the workers that are left, and waits for them. Harmless on a zeroed crew. */
void crew_cleanup(struct crew *crew);

/* Starts a worker, which opens the drive. `private_fd`, unless negative, is closed in it. */
MUST_CHECK int crew_hire(struct crew *crew, struct orders *orders, const char *name, int private_fd,
                         struct error *err);
/* Waits a moment for news, notes who has ended, and kills those that have gone silent. */
void crew_look(struct crew *crew);
/* Waits until every worker awaits the leader or has ended. Fails if the observer cancels. */
MUST_CHECK int crew_settle(struct crew *crew, struct error *err);

bool member_is_simulated(const struct member *member);
/* Lets a waiting worker go on. */
void member_answer(struct member *member);
void member_dismiss(struct member *member);
/* Whether it is waiting for this, and is still wanted. */
bool member_awaits(const struct member *member, enum awaits awaits);

/* turns.c: finds out which of the members that are left share a link. */
void crew_map_links(struct crew *crew);
/* Starts drives while fewer than `jobs` run, and hands out turns, `per_link` at a time. */
void crew_schedule(struct crew *crew, size_t jobs, size_t per_link);
/* How long the whole batch should take under those limits. */
double crew_expected_seconds(const struct crew *crew, size_t jobs, size_t per_link);
