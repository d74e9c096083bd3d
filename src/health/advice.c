/* What a buyer should do with a drive, by what the rules found. */
#include "health/rules.h"

/* What makers design for, and their longest warranty. */
enum { SERVICE_LIFE_HOURS = 5 * HOURS_PER_YEAR };

static bool doubts(const struct findings *found, enum cause cause)
{
	return concerns_have(&found->clauses, cause, VERDICT_INCONCLUSIVE);
}

struct advice advise(const struct findings *found, struct drive_age age)
{
	enum verdict verdict = concerns_verdict(&found->clauses);
	const struct {
		bool applies;
		struct advice advice;
	} choices[] = {
	    {verdict == VERDICT_FAIL, {ADVICE_RETURN, .text = "Return it, or do not buy it."}},
	    {found->leaks, {ADVICE_RETURN, .text = "Return it: a helium leak only gets worse."}},
	    {doubts(found, CAUSE_AGE),
	     {ADVICE_RETURN,
	      .text = "Return it, unless it was sold as used for that long: its records were wiped."}},
	    {doubts(found, CAUSE_MEDIA) || doubts(found, CAUSE_DRIVE),
	     {ADVICE_WATCH,
	      .text = "Watch it: read all of it with 'sgsmr surface' while it can still be returned."}},
	    {verdict != VERDICT_PASS,
	     {ADVICE_UNDECIDED,
	      .text = "Undecided: too little is known. Mend what the reason names, and look again."}},
	    {found->to_watch[CAUSE_MEDIA] || found->to_watch[CAUSE_DRIVE],
	     {ADVICE_WATCH, .text = "Watch it: read all of it with 'sgsmr surface', and return it if "
	                            "its records get worse."}},
	    {age.hours.value > SERVICE_LIFE_HOURS,
	     {ADVICE_WATCH, .text = "Watch it: it shows no fault, but has run past the five years that "
	                            "drives are built for."}},
	    {found->to_watch[CAUSE_AGE],
	     {ADVICE_WATCH,
	      .text = "Watch it: it shows no fault, but has had more use than its hours tell."}},
	    {true,
	     {ADVICE_KEEP,
	      .text =
	          "Keep it. Its records do not prove every sector; 'sgsmr surface' reads them all."}},
	};
	size_t i = 0;

	while (!choices[i].applies)
		i++;
	struct advice advice = choices[i].advice;
	advice.age = age;
	return advice;
}
