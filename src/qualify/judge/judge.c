#include "qualify/judge/judge.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "profile/check.h"

/* RAID controllers often drop a drive after this long. */
#define NOTABLE_STALL_SECONDS 7.0
/* A floor up to this one, which the shipped plans have, is only there to stop a test that crawls.
 */
#define CRAWLING_RATE 10e6

static double stall_of(const struct stage_outcome *outcome)
{
	return fmax(value_or(outcome->earlier_stall_seconds, 0),
	            outcome->shared_with_others ? 0 : value_or(outcome->worst_stall_seconds, 0));
}

static void judge_stall(const struct policy *policy, const struct stage_outcome *outcome,
                        struct concerns *out)
{
	double limit = policy->max_stall_seconds, stall = stall_of(outcome);
	bool doubted = outcome->host_starved && value_or(outcome->earlier_stall_seconds, 0) <= limit;

	if (limit != 0 && stall > limit)
		concerns_add_once(out, doubted ? VERDICT_INCONCLUSIVE : VERDICT_FAIL, CAUSE_STALL,
		                  "It stalled for %s in %s, where the policy allows %s.%s",
		                  duration_text(stall).s, outcome->name, duration_text(limit).s,
		                  doubted ? " The host was short of processor time, so retest it." : "");
}

/* Of every run in the record: also a second fill, and one that did not end. */
static void judge_commands(const struct policy *policy, const struct drive_record *record,
                           struct concerns *out)
{
	const struct stage_outcome *worst = record->stages;

	for (size_t i = 0; i < record->n_stages; i++) {
		const struct stage_outcome *outcome = &record->stages[i];
		worst = stall_of(outcome) > stall_of(worst) ? outcome : worst;
		judge_stall(policy, outcome, out);
		/* A pass that will go on is left to name the very blocks. */
		if (value_is_known(outcome->bad_lba) && !outcome->has_block_defects &&
		    (outcome->done || record->finished) && !concerns_have(out, CAUSE_MEDIA, VERDICT_FAIL))
			concerns_add_once(out, VERDICT_FAIL, CAUSE_MEDIA,
			                  "It met a bad block in %s, in a command at LBA %.0f.", outcome->name,
			                  outcome->bad_lba.number);
	}
	if (record->n_stages && policy->max_stall_seconds == 0 &&
	    stall_of(worst) > NOTABLE_STALL_SECONDS)
		concerns_add_once(out, VERDICT_PASS, CAUSE_STALL,
		                  "It stalled for %s in %s, for which a RAID controller may drop it; "
		                  "--max-stall rejects such drives.",
		                  duration_text(stall_of(worst)).s, worst->name);
}

static void judge_floor(const struct policy *policy, const struct stage_outcome *outcome,
                        enum verdict verdict, struct concerns *out)
{
	for (size_t i = 0; i < outcome->n_speeds; i++) {
		double rate = value_or(outcome->speeds[i].figure.value, NAN);
		if (outcome->speeds[i].figure.id == FIGURE_MEAN_RATE && rate < policy->min_rate)
			concerns_add_once(out, verdict, CAUSE_SLOW,
			                  "Too slow: it reads %s on average, below the policy's floor of %s.",
			                  rate_text(rate).s, rate_text(policy->min_rate).s);
	}
}

/* A stall under the limit passes only if one fill went on long enough to have met a longer one. */
static void judge_unmet_stalls(const struct plan *plan, const struct drive_record *record,
                               struct concerns *out)
{
	double limit = plan->policy.max_stall_seconds;
	const char *too_short = NULL;
	bool fills = false;

	for (const struct stage *stage = plan->stages; stage < plan->stages + plan->n_stages; stage++) {
		const struct stage_outcome *outcome = drive_record_outcome(record, stage->name);

		if (stage->keeps_data)
			continue;
		fills |= stage_fills(stage);
		if (!outcome->done)
			continue;
		if (outcome->write_stalls == FINDING_MEASURED || stall_of(outcome) > limit)
			return;
		if (outcome->write_stalls == FINDING_AT_LEAST)
			too_short = stage->name;
	}
	if (too_short)
		concerns_add_once(
		    out, VERDICT_INCONCLUSIVE, CAUSE_STALL,
		    "A stall over %s was not ruled out: %s wrote too briefly. It takes a "
		    "cachemap stage with no total or time, on a drive that shows its recording.",
		    duration_text(limit).s, too_short);
	else if (!fills)
		concerns_add_once(
		    out, VERDICT_PASS, CAUSE_STALL,
		    "Stalls under random writes were not tested: the plan has no cachemap stage.");
}

/* A surface pass or a self-test judges by itself. */
static void judge_own_verdict(const struct stage *stage, const struct stage_outcome *outcome,
                              struct judgement *judgement)
{
	struct concerns *out = &judgement->concerns;
	enum cause cause = stage->type == STAGE_SURFACE ? CAUSE_SURFACE : CAUSE_SELF_TEST;
	enum verdict verdict = outcome->verdict;

	if (verdict == VERDICT_PASS || (!outcome->done && verdict != VERDICT_FAIL))
		return;
	/* Without a defect, only the floor on speed fails a pass. */
	bool crawled = stage->type == STAGE_SURFACE && verdict == VERDICT_FAIL && !outcome->has_defects;
	bool excused = crawled && !stage->write && judgement->known_smr;
	if (excused)
		verdict = VERDICT_INCONCLUSIVE;
	if (!outcome->n_reasons)
		concerns_add_once(out, verdict, cause, "%s gave no verdict.", stage->name);
	for (size_t i = 0; i < outcome->n_reasons; i++)
		concerns_add_once(out, verdict, crawled ? CAUSE_SLOW : cause, "%s %s: %s%s",
		                  crawled ? "Too slow in" : "In", stage->name, outcome->reasons[i],
		                  text_ends_with(outcome->reasons[i], ".") ? "" : ".");
	if (excused)
		concerns_add_once(out, verdict, CAUSE_SLOW,
		                  "An SMR drive can be that slow while its cache is full. Let it idle, "
		                  "powered, for a day and test it again; if it is still slow, return it.");
	judgement->crawled |= crawled;
}

static void judge_stage(const struct policy *policy, const struct stage *stage,
                        const struct stage_outcome *outcome, struct judgement *judgement)
{
	struct concerns *out = &judgement->concerns;

	judgement->fragmented |= outcome->fragmented;
	if (stage->type == STAGE_SURFACE || stage->type == STAGE_SELF_TEST)
		judge_own_verdict(stage, outcome, judgement);
	if (!outcome->done)
		return;
	if (outcome->link_errors)
		concerns_add_once(
		    out, VERDICT_PASS, CAUSE_LINK,
		    "Link errors in %s: %s. The commands were sent again; check its cable or port.",
		    stage->name, count_text(outcome->link_errors).s);
	if (outcome->hidden_bytes && stage->type == STAGE_SURFACE)
		concerns_add_once(out, VERDICT_PASS, CAUSE_SURFACE,
		                  "A host protected area of %s was not tested.",
		                  size_text((double)outcome->hidden_bytes).s);
	if (outcome->shared_with_others) {
		concerns_add_once(
		    out, VERDICT_INCONCLUSIVE, CAUSE_DISTURBED,
		    "Other programs used it during %s, so those timings were not judged: stop "
		    "them and retest.",
		    stage->name);
		return;
	}
	judge_floor(policy, outcome, judgement_of_slowness(judgement), out);
	if (outcome->speed_unknown)
		concerns_add_once(out, VERDICT_PASS, CAUSE_SPEED,
		                  "Its speed in the stage %s was not judged (%s).", stage->name,
		                  outcome->speed_unknown);
	else if (outcome->inconclusive && !stage_fills(stage))
		concerns_add_once(out, VERDICT_INCONCLUSIVE, CAUSE_INCOMPLETE, "%s came to no result: %s",
		                  stage->name, outcome->summary);
}

static void judge_failures(const struct drive_record *record, struct concerns *out)
{
	static const struct ruling {
		enum verdict verdict;
		const char *what, *advice;
	} rulings[N_CAUSES] = {
	    [CAUSE_MEDIA] = {VERDICT_FAIL, "It met a bad block", ""},
	    [CAUSE_WRITE_REFUSED] = {VERDICT_FAIL, "It refused a valid write", ""},
	    [CAUSE_DATA] = {VERDICT_INCONCLUSIVE, "Its data may have been damaged",
	                    " Check its data against a backup before it is tested again."},
	    [CAUSE_HUNG] = {VERDICT_INCONCLUSIVE, "It hung",
	                    " Retest it on another port, and return it if it stops answering again."},
	    [CAUSE_COMMAND] = {VERDICT_INCONCLUSIVE, "A command failed",
	                       " Retest it on another port, and return it if that happens again."},
	    [CAUSE_UNOPENED] = {VERDICT_INCONCLUSIVE, "It hung, or could not be reached,",
	                        " Retest it on another port."},
	    [CAUSE_RECORDING] = {VERDICT_INCONCLUSIVE, "Its recording could not be measured", ""},
	    [CAUSE_LOST] = {VERDICT_INCONCLUSIVE, "It disappeared from the host",
	                    " Attach it again and resume."},
	    [CAUSE_STATE] = {VERDICT_INCONCLUSIVE, "It could not be used", " Then resume."},
	    [CAUSE_HEAT] = {VERDICT_INCONCLUSIVE, "It stayed too hot", " Cool its bay and resume."},
	    [CAUSE_BUSY] = {VERDICT_INCONCLUSIVE, "An earlier self-test, which slows it, was running",
	                    " Resume once that has ended."},
	    [CAUSE_TIME_LIMIT] = {VERDICT_INCONCLUSIVE, "It was too slow to finish", ""},
	    [CAUSE_ERROR] = {VERDICT_INCONCLUSIVE, "Its test broke off", ""},
	};

	for (size_t i = 0; i < record->n_failures; i++) {
		const struct stage_failure *failure = &record->failures[i];
		const struct ruling *ruling =
		    &rulings[rulings[failure->cause].what ? failure->cause : CAUSE_ERROR];
		bool over = !failure_is_final(failure->cause) &&
		            (record->finished || drive_record_outcome(record, failure->stage)->done);
		concerns_add_once(out, over ? VERDICT_PASS : ruling->verdict, failure->cause,
		                  "%s %s%s stage: %s.%s", ruling->what,
		                  failure->stage[0] ? "in the " : "before its first", failure->stage,
		                  failure->text,
		                  !over               ? ruling->advice
		                  : record->n_resumes ? " It was resumed."
		                                      : "");
	}
}

static void judge_check(const struct stage_check *check, bool paused, struct judgement *out)
{
	const struct figure_type *type = check->type;
	unsigned flags = type ? type->flags : 0;
	bool slow = check->too_low && type && figure_type_is_speed(type);
	enum verdict verdict = check->verdict;

	if (verdict == VERDICT_PASS)
		return;
	/* A cache cleans during a pause, and then takes more than its size. */
	bool spoilt = paused && flags & FIGURE_NEEDS_CLEAN;
	if (spoilt || (verdict == VERDICT_INCONCLUSIVE && !(flags & FIGURE_HEADLINE)))
		verdict = VERDICT_PASS;
	if (slow)
		verdict = MIN(verdict, judgement_of_slowness(out));
	concerns_add_once(&out->concerns, verdict, slow ? CAUSE_SLOW : CAUSE_PROFILE,
	                  "%s its model's profile%s: %s",
	                  slow                      ? "Slow against"
	                  : verdict == VERDICT_FAIL ? "Unlike"
	                                            : "Not shown to match",
	                  spoilt ? ", after a pause that let it clean" : "", check->reason);
}

static void judge_profile(const struct drive_record *record, struct judgement *out)
{
	if (record->drive.profile_waived)
		concerns_add_once(&out->concerns, VERDICT_PASS, CAUSE_PROFILE,
		                  "This simulated drive is resized, so it is not held to the published "
		                  "profile of the %s.",
		                  record->drive.profile_model);
	for (size_t i = 0; i < record->n_stages; i++) {
		const struct stage_outcome *outcome = &record->stages[i];
		for (size_t k = 0; outcome->done && k < outcome->n_checks; k++)
			judge_check(&outcome->checks[k], outcome->paused, out);
	}
}

static void add_history(const struct drive_record *record, struct concerns *out)
{
	uint64_t n_pauses = record->n_pauses, n_resumes = record->n_resumes;

	if (n_pauses)
		concerns_add_once(out, VERDICT_PASS, CAUSE_HEAT,
		                  "It reached the temperature limit of %.0f °C and was paused %" PRIu64
		                  " time%s, for %s in all.",
		                  value_or(record->celsius.limit, 0), n_pauses, n_pauses == 1 ? "" : "s",
		                  duration_text(record->paused_seconds).s);
	if (n_resumes)
		concerns_add_once(out, VERDICT_PASS, CAUSE_RESUMED,
		                  "Its test has a gap: it was stopped and resumed %" PRIu64 " time%s.",
		                  n_resumes, n_resumes == 1 ? "" : "s");
	if (record->polling_stopped)
		concerns_add_once(out, VERDICT_PASS, CAUSE_HEAT,
		                  "A health poll in %s failed, so its temperature was not watched after "
		                  "that.",
		                  record->polling_stopped_in);
}

/* `position` is as for plan_stage_name(). */
static bool is_left_out(const struct plan *plan, const struct drive_record *record, size_t position)
{
	return record->drive.raid_member && position && position <= plan->n_stages &&
	       stage_is_timed(&plan->stages[position - 1]) &&
	       !drive_record_outcome(record, plan->stages[position - 1].name)->done;
}

static void judge_raid_member(const struct plan *plan, const struct drive_record *record,
                              struct concerns *out)
{
	char names[300] = "";

	for (size_t i = 1; i <= plan->n_stages; i++)
		if (is_left_out(plan, record, i))
			text_append(names, sizeof names, "%s%s", names[0] ? ", " : "",
			            plan_stage_name(plan, i));
	if (!names[0])
		return;
	concerns_add_once(out, VERDICT_PASS, CAUSE_RAID,
	                  "Behind a RAID controller, only its identity and health were tested, and "
	                  "neither its surface nor its speed. Left out: %s.",
	                  names);
	if (plan->policy.max_stall_seconds > 0)
		concerns_add_once(
		    out, VERDICT_INCONCLUSIVE, CAUSE_RAID,
		    "The policy limits stalls, which cannot be timed behind a RAID controller: "
		    "put that in HBA or JBOD mode.");
	if (plan->policy.min_rate > CRAWLING_RATE)
		concerns_add_once(out, VERDICT_INCONCLUSIVE, CAUSE_RAID,
		                  "The policy asks for %s, which cannot be timed behind a RAID "
		                  "controller: put that in HBA or JBOD mode.",
		                  rate_text(plan->policy.min_rate).s);
}

static void judge_completeness(const struct plan *plan, const struct drive_record *record,
                               struct judgement *out)
{
	const char *stage;

	for (size_t i = 0; (stage = plan_stage_name(plan, i)); i++)
		if (!drive_record_outcome(record, stage)->done && !is_left_out(plan, record, i))
			break;
	if (!stage)
		return;
	if (!record->finished) {
		out->next_stage = stage;
		concerns_add_once(&out->concerns, VERDICT_INCONCLUSIVE, CAUSE_UNFINISHED,
		                  "Not finished: %s and what follows it are still to run.", stage);
	} else {
		bool explained = concerns_verdict(&out->concerns) != VERDICT_PASS;
		concerns_add_once(&out->concerns, explained ? VERDICT_PASS : VERDICT_INCONCLUSIVE,
		                  CAUSE_INCOMPLETE, "Its test ended early, before the stage %s.", stage);
	}
}

static void judge_faults(const struct plan *plan, const struct drive_record *record,
                         struct judgement *out)
{
	judge_identity(&plan->policy, &record->drive, &out->concerns);
	out->identity_concerns = out->concerns.count;
	out->known_smr = model_is_known_smr(&record->drive);
	judge_recording(plan, record, out);
	judge_failures(record, &out->concerns);
	for (const struct stage *stage = plan->stages; stage < plan->stages + plan->n_stages; stage++)
		judge_stage(&plan->policy, stage, drive_record_outcome(record, stage->name), out);
	judge_commands(&plan->policy, record, &out->concerns);
	if (plan->policy.max_stall_seconds > 0)
		judge_unmet_stalls(plan, record, &out->concerns);
	judge_health(&plan->policy, record, &out->concerns);
}

void judge_drive(const struct plan *plan, const struct drive_record *record, struct judgement *out)
{
	judge_faults(plan, record, out);
	judge_profile(record, out);
	add_history(record, &out->concerns);
	judge_raid_member(plan, record, &out->concerns);
	judge_completeness(plan, record, out);
	for (const struct stage_outcome *each = record->stages;
	     each < record->stages + record->n_stages; each++)
		out->worst_stall_seconds = fmax(fmax(out->worst_stall_seconds, stall_of(each)),
		                                value_or(each->worst_stall_seconds, 0));
	out->coverage = coverage_of(plan, record);
	if (record->finished && concerns_verdict(&out->concerns) == VERDICT_PASS)
		coverage_note(&out->coverage, &out->concerns);
}

/* A drive that is unlike its profile goes on: the later stages may show why. */
int judge_is_settled(const struct plan *plan, const struct drive_record *record, bool *settled,
                     struct error *err)
{
	struct judgement so_far = {0};

	judge_faults(plan, record, &so_far);
	*settled = concerns_verdict(&so_far.concerns) == VERDICT_FAIL || so_far.crawled ||
	           record->drive.raid_volume || record->drive.locked || record->drive.path_fault;
	int rc = concerns_check(&so_far.concerns, err);
	concerns_cleanup(&so_far.concerns);
	return rc;
}
