#include "profile/judge.h"

#include <math.h>

#include "base/text.h"
#include "profile/figures.h"

struct ruling {
	enum verdict verdict;
	const char *why;
};

/* Timings cannot tell the kinds of SMR apart, nor prove a drive conventional. */
static const char *as_timings_show(const char *recording)
{
	if (text_equal(recording, "cmr"))
		return "no-smr-signs";
	return text_starts_with(recording, "host-") ? "dm-smr" : recording;
}

static struct ruling judge_word(struct node measured, struct node expected)
{
	const char *found = node_text(measured, "value", "");

	if (text_equal(found, as_timings_show(node_text(expected, "value", ""))))
		return (struct ruling){VERDICT_PASS, ""};
	/* Signs of SMR are evidence even when few; their absence is not. */
	if (finding_state(measured) == FINDING_MEASURED || text_equal(found, "dm-smr"))
		return (struct ruling){VERDICT_FAIL, "it differs"};
	return (struct ruling){VERDICT_INCONCLUSIVE, "it differs, but the run is not sure of it"};
}

static struct ruling judge_quantity(struct node measured, struct node expected)
{
	double value = node_real(measured, "value", NAN);
	double least = node_real(expected, "low", -INFINITY),
	       most = node_real(expected, "high", INFINITY);

	if (finding_state(measured) == FINDING_AT_LEAST && !(value > most))
		return value >= least && isinf(most)
		           ? (struct ruling){VERDICT_PASS, ""}
		           : (struct ruling){VERDICT_INCONCLUSIVE, "the run ended before it showed"};
	if (value >= least && value <= most)
		return (struct ruling){VERDICT_PASS, ""};
	if (node_real(measured, "high", value) >= least && node_real(measured, "low", value) <= most)
		return (struct ruling){VERDICT_INCONCLUSIVE, "its interval overlaps the range"};
	if (finding_state(measured) == FINDING_LIKELY || isnan(value))
		return (struct ruling){VERDICT_INCONCLUSIVE,
		                       "it is outside, but the run is not sure of it"};
	bool more_room_than_expected = value > most && figure_type_of(measured)->unit != UNIT_RATE;
	if (!node_bool(measured, "clean_start", true) && !more_room_than_expected)
		return (struct ruling){VERDICT_INCONCLUSIVE,
		                       "the cache may not have been empty; let the drive idle, then run "
		                       "cachemap with --clean"};
	return (struct ruling){VERDICT_FAIL, value < least ? "it is too low" : "it is too high"};
}

static struct ruling judge(struct node measured, struct node expected)
{
	if (node_has(measured, "disqualified"))
		return (struct ruling){VERDICT_INCONCLUSIVE, node_text(measured, "disqualified", "")};
	if (finding_state(measured) < FINDING_AT_LEAST || !node_has(measured, "value"))
		return (struct ruling){VERDICT_INCONCLUSIVE, node_text(measured, "why", "not measured")};
	return node_has(expected, "value") ? judge_word(measured, expected)
	                                   : judge_quantity(measured, expected);
}

enum verdict figure_judge(struct node measured, struct node expected, char *why, size_t size)
{
	struct ruling ruling = judge(measured, expected);

	text_copy(why, size, ruling.why);
	return ruling.verdict;
}
