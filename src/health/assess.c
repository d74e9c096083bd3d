#include "base/text.h"
#include "health/rules.h"

static const struct {
	const char *label;
	const char *summaries[VERDICT_FAIL + 1];
} causes[CAUSE_UNKNOWN + 1] = {
    [CAUSE_DRIVE] = {"Drive",
                     {NULL, "The drive has not shown that it is sound.",
                      "The drive is failing: copy its data off and replace it."}},
    [CAUSE_MEDIA] =
        {"Media",
         {"It has recorded slight trouble with its media, so see that the counts do not grow.",
          "Its records leave doubt about its media; 'sgsmr surface' finds out by reading.",
          "The media is damaged: do not trust this drive with data."}},
    [CAUSE_HEAT] =
        {"Heat",
         {NULL, "The drive is too hot, which is a fault of its cooling: cool it and look again."}},
    [CAUSE_AGE] = {"Age",
                   {NULL,
                    "This is a used drive whose SMART data was reset: it is not new, whatever it "
                    "was sold as.",
                    "The drive is worn past what it was built for."}},
    [CAUSE_LINK] = {"Cable or port",
                    {"Its link errors are a matter of the cable or port, not of the drive."}},
    [CAUSE_STATE] =
        {"State",
         {NULL, "The drive cannot be used in its present state, which is no proof of a fault."}},
    [CAUSE_UNKNOWN] = {"Missing data",
                       {NULL,
                        "Its health is unknown, because data that a verdict needs is missing."}},
};

static void assess_state(const struct health *health, struct findings *found)
{
	enum drive_state state = health->state;
	/* Its owner may have put it in these on purpose, and its records still speak. */
	bool chosen = state == STATE_STOPPED || state == STATE_LOCKED || state == STATE_RESERVED;

	if (state != STATE_READY)
		concerns_add(&found->clauses, chosen ? VERDICT_PASS : VERDICT_INCONCLUSIVE, CAUSE_STATE,
		             "%s", drive_state_text(state));
}

static void assess_gaps(const struct health *health, struct findings *found)
{
	size_t n_before = found->clauses.count;

	for (size_t i = 0; i < health->n_gaps; i++)
		if (health->gaps[i].needed)
			concerns_add(&found->clauses, VERDICT_INCONCLUSIVE, CAUSE_UNKNOWN, "%s (%s)",
			             health->gaps[i].what, health->gaps[i].why);
	if (!health->read && found->clauses.count == n_before)
		concerns_add(&found->clauses, VERDICT_INCONCLUSIVE, CAUSE_UNKNOWN, "health was not read");
	if (health->wrong_checksum)
		concerns_add(
		    &found->clauses, VERDICT_PASS, CAUSE_UNKNOWN,
		    "the checksum of its %s is wrong, as on some firmware; nothing there points to a fault",
		    health->wrong_checksum);
}

static void summarize(struct assessment *assessment, bool found[][COUNT_OF(causes)])
{
	enum verdict verdict = assessment->verdict;
	char *text = assessment->summary;

	if (verdict == VERDICT_PASS)
		text_copy(text, sizeof assessment->summary, "The drive's own records show no fault.");
	for (int rank = verdict;
	     rank >= (verdict == VERDICT_PASS ? VERDICT_PASS : VERDICT_INCONCLUSIVE); rank--) {
		for (enum cause cause = 0; cause < COUNT_OF(causes); cause++) {
			const char *sentence = causes[cause].summaries[rank];
			/* A fault that was found settles what missing data left open. */
			bool settled = rank < (int)verdict && cause != CAUSE_HEAT && cause != CAUSE_AGE;
			if (found[rank][cause] && sentence && !settled)
				text_append(text, sizeof assessment->summary, "%s%s", text[0] ? " " : "", sentence);
		}
	}
}

void health_judge(const struct health *health, struct assessment *assessment)
{
	static health_rule *const rules[] = {
	    assess_status, assess_media, assess_self_tests, assess_attributes, assess_heat,
	    assess_age,    assess_link,  assess_state,      assess_gaps,
	};
	bool found[VERDICT_FAIL + 1][COUNT_OF(causes)] = {{0}};
	struct findings findings = {0};
	struct concerns *clauses = &findings.clauses;

	for (size_t i = 0; i < COUNT_OF(rules); i++)
		rules[i](health, &findings);
	concerns_sort(clauses);
	*assessment = (struct assessment){.concerns.incomplete = clauses->incomplete,
	                                  .hours_mismatch = assess_hours_mismatch(health),
	                                  .advice = advise(&findings, assess_drive_age(health))};
	for (size_t i = 0; i < clauses->count; i++) {
		struct concern clause = clauses->items[i];
		found[clause.verdict][clause.cause] = true;
		concerns_add(&assessment->concerns, clause.verdict, clause.cause, "%s%s: %s.",
		             causes[clause.cause].label, clause.verdict == VERDICT_PASS ? " (a note)" : "",
		             clause.text);
	}
	concerns_cleanup(clauses);
	found[VERDICT_PASS][CAUSE_MEDIA] = findings.to_watch[CAUSE_MEDIA];
	assessment->verdict = concerns_verdict(&assessment->concerns);
	summarize(assessment, found);
}
