#include "health/history.h"

#include "base/serial_mask.h"
#include "base/text.h"

/* A report's date is in its own time zone, and its host's clock may be wrong by as much. */
enum { SUREST_DATE_SECONDS = 24 * 3600 };

static bool both_differ(uint64_t a, uint64_t b)
{
	return a && b && a != b;
}

static enum sameness sameness_of(const struct dated_reading *a, const struct dated_reading *b)
{
	bool other_model =
	    a->model_number[0] && b->model_number[0] && !text_alike(a->model_number, b->model_number);

	if (other_model)
		return DRIVES_DIFFERENT;
	/* An anonymized capture has a random WWN, so that tells drives apart only beside a serial. */
	if (serial_is_masked(a->serial) || serial_is_masked(b->serial))
		return both_differ(a->capacity_bytes, b->capacity_bytes) ? DRIVES_DIFFERENT
		                                                         : DRIVES_MAYBE_SAME;
	return text_alike(a->serial, b->serial) && !both_differ(a->wwn_id, b->wwn_id)
	           ? DRIVES_SAME
	           : DRIVES_DIFFERENT;
}

/* Where the counts disagree among themselves, no order explains them, and the given one stands. */
static void find_order(const struct dated_reading *a, const struct dated_reading *b,
                       struct history *history)
{
	struct growth forward = growth_between(&a->counts, &b->counts);
	struct growth backward = growth_between(&b->counts, &a->counts);
	bool may_be_forward = !growth_has_trend(&forward, TREND_FELL);
	bool may_be_backward = !growth_has_trend(&backward, TREND_FELL);
	enum trend farm = forward.of[LIFETIME_FARM_HOURS].trend; /* a reset of SMART spares it */

	if (a->is_live != b->is_live) {
		history->basis = ORDER_BY_DATES;
		history->b_is_earlier = a->is_live;
	} else if (a->read_at && b->read_at &&
	           MAX(a->read_at, b->read_at) - MIN(a->read_at, b->read_at) > SUREST_DATE_SECONDS) {
		history->basis = ORDER_BY_DATES;
		history->b_is_earlier = b->read_at < a->read_at;
	} else if (may_be_forward != may_be_backward) {
		history->basis = ORDER_BY_COUNTS;
		history->b_is_earlier = may_be_backward;
	} else if (farm == TREND_GREW || farm == TREND_FELL) {
		history->basis = ORDER_BY_COUNTS;
		history->b_is_earlier = farm == TREND_FELL;
	} else if (forward.of[HEALTH_HOURS].trend == TREND_GREW) {
		history->basis = ORDER_BY_COUNTS;
	}
	history->growth = history->b_is_earlier ? backward : forward;
}

static void judge_status(const struct dated_reading *earlier, const struct dated_reading *later,
                         const char *since, struct concerns *out)
{
	struct health_count was = earlier->failed_self_test_hour, is = later->failed_self_test_hour;

	if (earlier->smart_passed.value && later->smart_passed.known && !later->smart_passed.value)
		concerns_add(out, VERDICT_FAIL, CAUSE_DRIVE,
		             "The drive has begun to predict its own failure %s.", since);
	if (earlier->has_self_test_log && is.known && (!was.known || was.value != is.value))
		concerns_add(out, VERDICT_FAIL, CAUSE_SELF_TEST, "A self-test has failed %s.", since);
}

void history_find(const struct dated_reading *a, const struct dated_reading *b,
                  struct history *history)
{
	*history = (struct history){sameness_of(a, b)};
	if (history->sameness == DRIVES_DIFFERENT)
		return;
	find_order(a, b, history);
	if (history->sameness == DRIVES_MAYBE_SAME && growth_has_trend(&history->growth, TREND_FELL)) {
		*history = (struct history){DRIVES_LIKELY_DIFFERENT};
		return;
	}
	const char *since = history->b_is_earlier ? "since B" : "since A";
	const struct dated_reading *later = history->b_is_earlier ? a : b;
	judge_status(history->b_is_earlier ? b : a, later, since, &history->concerns);
	growth_judge(&history->growth, (struct judged_reading){later->model, &later->concerns}, since,
	             &history->concerns);
	concerns_sort(&history->concerns);
}
