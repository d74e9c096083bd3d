/* Two health readings side by side: whether they are of one drive, which came first, what grew. */
#pragma once

#include "health/growth.h"
#include "result/tree.h"

/* Texts are empty where unknown. */
struct dated_reading {
	const char *model, *serial;
	const char *model_number;        /* the same under any spelling */
	uint64_t wwn_id, capacity_bytes; /* 0 where unknown */
	int64_t read_at;                 /* seconds since 1970; 0 where unknown */
	bool is_live; /* read just now, so later than any stored reading, dated or not */
	struct lifetime_counts counts;
	struct health_flag smart_passed;
	struct health_count failed_self_test_hour;
	bool has_self_test_log;
	struct concerns concerns; /* what the rules of health made of it */
};

enum sameness { DRIVES_DIFFERENT, DRIVES_LIKELY_DIFFERENT, DRIVES_MAYBE_SAME, DRIVES_SAME };

enum order_basis { ORDER_AS_GIVEN, ORDER_BY_COUNTS, ORDER_BY_DATES };

/* Clean up `concerns`. Below DRIVES_MAYBE_SAME, only `sameness` is set. */
struct history {
	enum sameness sameness;
	bool b_is_earlier;
	enum order_basis basis;
	struct growth growth;
	struct concerns concerns;
};

void history_find(const struct dated_reading *a, const struct dated_reading *b,
                  struct history *history);

/* One of the two readings that `compare` was given. */
struct history_side {
	struct node health; /* a result of that kind, with its verdict */
	const char *model_number;
	bool is_live; /* read from the drive just now */
};

/* history_json.c: sets "health" and notes. `lead` gets a sentence, or is left empty. */
void history_to_json(struct history_side a, struct history_side b, struct node result, char *lead,
                     size_t lead_size);
