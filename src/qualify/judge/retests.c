#include "qualify/judge/retests.h"

#include <stdlib.h>

#include "base/text.h"
#include "health/growth.h"
#include "qualify/judge/peers.h"

/* Borrows all but the concerns. */
static struct drive_row trial_copy(const struct drive_row *row)
{
	const struct concerns *concerns = &row->judgement.concerns;
	struct drive_row copy = *row;

	copy.judgement.concerns = (struct concerns){0};
	for (size_t i = 0; i < concerns->count; i++)
		concerns_add(&copy.judgement.concerns, concerns->items[i].verdict, concerns->items[i].cause,
		             "%s", concerns->items[i].text);
	return copy;
}

/* Holds the `round`th replaced test of each drive against the peers, in place of its last one. */
static int judge_round(struct drive_rows *rows, size_t round, struct error *err)
{
	struct drive_rows trial = {calloc(rows->count, sizeof *trial.items), rows->count};
	struct drive_row *end = rows->replaced + rows->n_replaced;
	struct peers peers;

	if (!trial.items)
		return error_no_memory(err);
	for (struct drive_row *row = rows->replaced; row < end; row++)
		if (row->round == round)
			trial.items[row->place] = trial_copy(row);
	for (size_t i = 0; i < rows->count; i++)
		if (!trial.items[i].entry)
			trial.items[i] = trial_copy(&rows->items[i]);
	int rc = judge_peers(&trial, &peers, err);
	peers_cleanup(&peers);
	for (struct drive_row *row = rows->replaced; !rc && row < end; row++) {
		struct concerns before = row->judgement.concerns;
		if (row->round != round)
			continue;
		row->judgement.concerns = trial.items[row->place].judgement.concerns;
		trial.items[row->place].judgement.concerns = before;
	}
	for (size_t i = 0; i < trial.count; i++)
		concerns_cleanup(&trial.items[i].judgement.concerns);
	free(trial.items);
	return rc;
}

/* The last test before this one in its batch that read the drive's counts, or NULL. */
static const struct drive_row *test_before(const struct drive_rows *rows,
                                           const struct drive_row *test)
{
	const struct drive_row *found = NULL;

	for (size_t i = 0; test->entry->added_at && i < rows->n_replaced; i++) {
		const struct drive_row *row = &rows->replaced[i];
		if (row->place == test->place && row->batch == test->batch && row->entry < test->entry &&
		    row->last_read.n_known && (!found || row->entry > found->entry))
			found = row;
	}
	return found;
}

/* Each test watches only its own time, so what grew between two would go unseen. */
static void judge_gap(const struct drive_rows *rows, struct drive_row *test)
{
	const struct drive_row *earlier = test_before(rows, test);

	if (!earlier)
		return;
	struct lifetime_counts from = lifetime_counts_of(&earlier->last_read);
	struct lifetime_counts to = lifetime_counts_of(&test->on_arrival);
	struct growth growth = growth_between(&from, &to);
	struct concerns *concerns = &test->judgement.concerns; /* they include those of its health */
	growth_judge(&growth, (struct judged_reading){test->entry->model, concerns},
	             "since its last test in this batch", concerns);
}

static void add_note(struct drive_row *standing, struct drive_row *other)
{
	struct concerns *found = &other->judgement.concerns;
	enum verdict verdict = row_verdict(other);
	bool has_reason = verdict != VERDICT_PASS && found->count;

	if (text_equal(other->folder, standing->folder)) /* the batch was named twice */
		return;
	concerns_sort(found);
	if (verdict == VERDICT_INCONCLUSIVE && concerns_have(found, CAUSE_SMR, verdict) &&
	    standing->judgement.recording == RECORDING_UNKNOWN)
		concerns_add_once(&standing->judgement.concerns, verdict, CAUSE_SMR,
		                  "Another test saw signs of SMR, and this one did not measure that.");
	concerns_add_once(&standing->judgement.concerns, VERDICT_PASS, CAUSE_RETESTED,
	                  "It was also tested in %s, where it %s%s%s", other->folder,
	                  verdict == VERDICT_PASS   ? "passed."
	                  : verdict == VERDICT_FAIL ? "failed: "
	                                            : "was inconclusive: ",
	                  has_reason ? found->items[0].text : "",
	                  row_verdict(standing) == VERDICT_FAIL ? " No other test clears a failure."
	                                                        : "");
}

int judge_retests(struct drive_rows *rows, struct error *err)
{
	size_t n_rounds = 0;

	if (!rows->n_replaced)
		return 0;
	struct drive_row *end = rows->replaced + rows->n_replaced;
	for (struct drive_row *row = rows->replaced; row < end; row++)
		judge_gap(rows, row);
	for (size_t i = 0; i < rows->count; i++) {
		judge_gap(rows, &rows->items[i]);
		n_rounds = MAX(n_rounds, rows->items[i].round);
	}
	for (size_t round = 0; round < n_rounds; round++)
		if (judge_round(rows, round, err))
			return -1;
	for (struct drive_row *row = rows->replaced; row < end; row++) {
		struct drive_row standing = rows->items[row->place];
		if (row_verdict(row) == VERDICT_FAIL && row_verdict(&standing) != VERDICT_FAIL) {
			rows->items[row->place] = *row;
			*row = standing;
		}
	}
	for (struct drive_row *row = rows->replaced; row < end; row++) {
		add_note(&rows->items[row->place], row);
		if (concerns_check(&rows->items[row->place].judgement.concerns, err))
			return -1;
	}
	return 0;
}
