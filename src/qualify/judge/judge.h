/* The rules for one drive: from its plan and its record, and nothing else, to concerns. */
#pragma once

#include "qualify/judge/coverage.h"

#define SMR_DOUBT_REMEDY "A new batch with the plan standard, which erases the drive, can tell."

/* Start from zero, and clean up `concerns`. */
struct judgement {
	struct concerns concerns;
	bool identity_concerns;     /* some were raised before anything was measured */
	enum recording recording;   /* as measured */
	bool recording_is_measured; /* and not just likely */
	bool smr_in_doubt;          /* if `recording` is SMR, that cannot fail it */
	bool known_smr;             /* as model_is_known_smr() */
	bool crawled;               /* a pass stopped at the floor on speed */
	bool fragmented;            /* places read slowly, as they do from an SMR drive's cache */
	double worst_stall_seconds; /* also where others disturbed it; 0 for none */
	struct coverage coverage;
	const char *next_stage; /* of a drive that has not finished, or NULL */
};

/* The worst that a low speed can earn it: the cache may be why. */
static inline enum verdict judgement_of_slowness(const struct judgement *judgement)
{
	return judgement->fragmented ? VERDICT_INCONCLUSIVE : VERDICT_FAIL;
}

/* Raises what one drive gives by itself: policy, health, stages and profile. */
void judge_drive(const struct plan *plan, const struct drive_record *record, struct judgement *out);
/* Whether more stages could no longer get the drive accepted, or cannot run on it. */
MUST_CHECK int judge_is_settled(const struct plan *plan, const struct drive_record *record,
                                bool *settled, struct error *err);

/* identity.c: what the policy and the published facts say to a drive's identity. */
void judge_identity(const struct policy *policy, const struct drive_facts *drive,
                    struct concerns *out);
/* Also sets `recording`, and how sure that is. */
void judge_recording(const struct plan *plan, const struct drive_record *record,
                     struct judgement *judgement);
/* Whether the drive declares itself SMR, or its profile or the model list has it so. */
bool model_is_known_smr(const struct drive_facts *drive);

/* health.c: the readings, and what grew between them. */
void judge_health(const struct policy *policy, const struct drive_record *record,
                  struct concerns *out);
