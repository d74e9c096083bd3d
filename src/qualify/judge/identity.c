#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "profile/model_name.h"
#include "qualify/judge/judge.h"

/* `patterns` has commas between them. A model matches in any spelling, or after its first word. */
static bool is_allowed(const char *patterns, const char *text, bool is_model)
{
	char pattern[128];

	for (const char *at = patterns; *at; at += *at == ',') {
		size_t length = strcspn(at, ",");
		text_format(pattern, sizeof pattern, "%.*s", (int)length, at);
		at += length;
		const char *wanted = text_trim(pattern), *blank = strchr(text, ' ');
		const char *plain = is_model && blank ? blank + 1 : text;
		if (wanted[0] && ((is_model && model_matches(wanted, text)) ||
		                  !fnmatch(wanted, plain, FNM_CASEFOLD | FNM_NOESCAPE)))
			return true;
	}
	return false;
}

/* An entry that nobody has checked decides nothing. */
static enum recording listed_recording(const struct drive_facts *drive)
{
	return drive->listing.evidence == LISTING_UNVERIFIED ? RECORDING_UNKNOWN
	                                                     : drive->listing.recording;
}

/* What is said of a drive's recording short of a measurement, and by whom. Zero is nothing. */
struct claim {
	enum recording recording;
	const char *witness;
};

static struct claim smr_claim(const struct drive_facts *drive)
{
	const struct claim claims[] = {
	    {drive->declared, "it declares itself SMR"},
	    {listed_recording(drive), "the model list has its model as SMR"},
	    {drive->profile_recording, "its model's profile has it as SMR"},
	};

	for (size_t i = 0; i < COUNT_OF(claims); i++)
		if (recording_is_smr(claims[i].recording))
			return claims[i];
	return (struct claim){0};
}

static const char *conventional_witness(const struct drive_facts *drive)
{
	if (recording_is_conventional(listed_recording(drive)))
		return "the model list";
	if (drive->declared == RECORDING_CMR && !smr_claim(drive).witness)
		return "its own FARM log";
	return recording_is_conventional(drive->profile_recording) ? "its profile" : NULL;
}

bool model_is_known_smr(const struct drive_facts *drive)
{
	return smr_claim(drive).witness;
}

static void judge_smr(const struct policy *policy, const struct drive_facts *drive,
                      const char *evidence, bool sure, struct concerns *out)
{
	enum verdict worst = sure ? VERDICT_FAIL : VERDICT_INCONCLUSIVE;
	const char *denier = conventional_witness(drive);
	const char *remedy = sure ? "" : " " SMR_DOUBT_REMEDY;

	if (denier)
		concerns_add_once(
		    out, worst, CAUSE_SMR,
		    "%sSMR under a conventional name: %s, but %s has the %s as conventional.%s",
		    sure ? "" : "Possibly ", evidence, denier, drive->model, remedy);
	else if (policy->reject_smr)
		concerns_add_once(out, worst, CAUSE_SMR, "The policy rejects SMR drives, and %s.%s",
		                  evidence, remedy);
	else
		concerns_add_once(out, VERDICT_PASS, CAUSE_SMR,
		                  "It is %sSMR; the policy does not reject SMR as such.",
		                  sure ? "" : "probably ");
}

void judge_identity(const struct policy *policy, const struct drive_facts *drive,
                    struct concerns *out)
{
	if (!drive->known)
		return;
	if (drive->raid_volume) {
		concerns_add_once(
		    out, VERDICT_INCONCLUSIVE, CAUSE_RAID,
		    "This is a RAID volume, not a drive: put the controller in HBA or JBOD mode "
		    "and qualify each drive.");
		return;
	}
	if (drive->locked)
		concerns_add_once(out, VERDICT_INCONCLUSIVE, CAUSE_LOCKED,
		                  "It is locked by ATA security, so its media cannot be tested.");
	if (drive->path_fault)
		concerns_add_once(out, VERDICT_INCONCLUSIVE, CAUSE_LINK,
		                  "It cannot be tested on this path: %s.", drive->path_fault);
	if (policy->models && !is_allowed(policy->models, drive->model, true))
		concerns_add_once(out, VERDICT_FAIL, CAUSE_MODEL,
		                  "Wrong model: it is a %s, where the policy allows %s.", drive->model,
		                  policy->models);
	if (policy->firmware && !is_allowed(policy->firmware, drive->firmware, false))
		concerns_add_once(out, VERDICT_FAIL, CAUSE_FIRMWARE,
		                  "Wrong firmware: it has %s, where the policy allows %s.", drive->firmware,
		                  policy->firmware);
	if (model_is_known_smr(drive))
		judge_smr(policy, drive, smr_claim(drive).witness, true, out);
}

static void judge_fill(const struct policy *policy, const struct drive_facts *drive,
                       const struct stage_outcome *fill, bool keeps_data,
                       struct judgement *judgement)
{
	struct concerns *out = &judgement->concerns;
	bool measured = fill->recording_state == FINDING_MEASURED;
	const char *what = keeps_data ? "The test" : "The fill";
	struct claim claim = smr_claim(drive);
	char evidence[600];

	judgement->recording = fill->recording;
	judgement->recording_is_measured = measured;
	judgement->smr_in_doubt =
	    !claim.witness && finding_smr_is_in_doubt(node_get(fill->stored, "recording"), keeps_data);
	text_format(evidence, sizeof evidence, "its timings are %sthose of SMR (%s)",
	            measured ? "" : "probably ", fill->recording_why);
	if (fill->recording == RECORDING_UNKNOWN)
		concerns_add_once(out, claim.witness ? VERDICT_PASS : VERDICT_INCONCLUSIVE, CAUSE_RECORDING,
		                  "%s did not show how it records: %s.", what, fill->recording_why);
	else if (recording_is_smr(fill->recording))
		judge_smr(policy, drive, evidence, !judgement->smr_in_doubt, out);
	else if (fill->recording == RECORDING_NOT_ROTATING && drive->rotation_rate > 0)
		concerns_add_once(out, VERDICT_INCONCLUSIVE, CAUSE_RECORDING,
		                  "It says that it rotates, but its timings are not a platter's: %s.",
		                  fill->recording_why);
	else if (recording_reconcile(claim.recording, fill->recording) > FIT_AGREES)
		concerns_add_once(out, VERDICT_PASS, CAUSE_RECORDING, "%s %s, although %s.", what,
		                  keeps_data ? "saw no sign of SMR" : "met no cliff", claim.witness);
}

void judge_recording(const struct plan *plan, const struct drive_record *record,
                     struct judgement *judgement)
{
	const struct drive_facts *drive = &record->drive;
	struct concerns *out = &judgement->concerns;

	judgement->recording = RECORDING_UNKNOWN;
	for (size_t i = 0; i < plan->n_stages; i++) {
		if (!stage_fills(&plan->stages[i]))
			continue;
		const struct stage_outcome *fill = drive_record_outcome(record, plan->stages[i].name);
		if (fill->done)
			judge_fill(&plan->policy, drive, fill, plan->stages[i].keeps_data, judgement);
		return;
	}
	if (drive->listing.doubt == DOUBT_OFFERS_TRIM)
		concerns_add_once(out, plan->policy.reject_smr ? VERDICT_INCONCLUSIVE : VERDICT_PASS,
		                  CAUSE_RECORDING,
		                  "It may be SMR: its model is listed as conventional, but it offers TRIM, "
		                  "as WD's SMR drives do. The plans keep-data and standard measure it.");
	else if (plan->policy.reject_smr && drive->known && drive->rotation_rate &&
	         !model_is_known_smr(drive) && !conventional_witness(drive))
		concerns_add_once(
		    out, VERDICT_INCONCLUSIVE, CAUSE_RECORDING,
		    "The policy rejects SMR, but nothing published says how this model records "
		    "and this plan does not measure it; the plans keep-data and standard do.");
}
