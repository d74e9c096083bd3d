/* Findings: figures that carry how sure they are and why. They live under "findings". */
#pragma once

#include "result/recording.h"
#include "result/tree.h"

enum finding_state {
	FINDING_INCONCLUSIVE,
	FINDING_ABSENT,
	FINDING_AT_LEAST,
	FINDING_LIKELY,
	FINDING_MEASURED,
};

enum unit { UNIT_NONE, UNIT_BYTES, UNIT_RATE, UNIT_SECONDS };

/* Starts or replaces a finding. `why` gives the evidence, or what to run next. */
struct node finding_add(struct node result, const char *name, enum finding_state state,
                        const char *why, ...) PRINTF_LIKE(4, 5);
/*
 * An interval should hold the truth 95% of the time; one with no width is left out. No figure of a
 * drive is negative, so it is cut off at 0.
 */
void finding_set_count(struct node finding, uint64_t value, uint64_t low, uint64_t high);
void finding_set_real(struct node finding, double value, double low, double high);
void finding_set_word(struct node finding, const char *value);
/* RECORDING_UNKNOWN leaves it without a value. */
void finding_set_recording(struct node finding, enum recording recording);
/* Marks a figure that is not the drive's own (cache hits, a slow link): nothing judges by it. */
void finding_disqualify(struct node finding, const char *reason);
/* Makes it inconclusive, and puts the reason before its evidence. */
void finding_withdraw(struct node finding, const char *reason);

struct node finding_get(struct node result, const char *name);
/* A missing finding is inconclusive. */
enum finding_state finding_state(struct node finding);
/* The value of the finding "recording"; RECORDING_UNKNOWN where it has none. */
enum recording finding_recording(struct node finding);
/*
 * Whether that finding is too weak to hold against a drive. With its data kept, nothing presses on
 * the cache, and a conventional drive that empties one late is `likely` SMR too.
 */
bool finding_smr_is_in_doubt(struct node finding, bool kept_data);
/* The value of a measured or likely finding, else NAN. */
double finding_value(struct node result, const char *name);

/* The unit that a key's name implies: "cache_bytes", "outer_rate", "recovery_seconds". */
enum unit unit_of_key(const char *key);
/* A value of any type as people read it; "unknown" when it is missing. */
void value_text(char *out, size_t size, struct node value, enum unit unit);

/* Adds a row to "advice", and returns it for its figures. */
struct node result_advise(struct node result, const char *topic, const char *assumes,
                          const char *format, ...) PRINTF_LIKE(4, 5);
/* Adds a sentence to "notes": something the reader should know that is no finding. */
void result_note(struct node result, const char *format, ...) PRINTF_LIKE(2, 3);
/* Marks a measurement whose main question stayed open; the program then exits with 3. */
void result_set_inconclusive(struct node result);
