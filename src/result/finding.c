#include "result/finding.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

static const char *const state_names[] = {"inconclusive", "absent", "at_least", "likely",
                                          "measured"};

struct node finding_add(struct node result, const char *name, enum finding_state state,
                        const char *why, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, why);
	text_vformat(text, sizeof text, why, arguments);
	va_end(arguments);
	struct node findings = node_object(result, "findings");
	node_remove(findings, name);
	struct node finding = node_object(findings, name);
	node_set_text(finding, "state", state_names[state]);
	node_set_text(finding, "why", text);
	return finding;
}

void finding_set_count(struct node finding, uint64_t value, uint64_t low, uint64_t high)
{
	node_set_uint(finding, "value", value);
	if (low < high) {
		node_set_uint(finding, "low", low);
		node_set_uint(finding, "high", high);
	}
}

void finding_set_real(struct node finding, double value, double low, double high)
{
	node_set_real(finding, "value", value);
	if (low < high && isfinite(high - low)) {
		node_set_real(finding, "low", fmax(low, 0));
		node_set_real(finding, "high", high);
	}
}

void finding_set_word(struct node finding, const char *value)
{
	node_set_text(finding, "value", value);
}

void finding_set_recording(struct node finding, enum recording recording)
{
	if (recording != RECORDING_UNKNOWN)
		finding_set_word(finding, recording_names[recording]);
}

enum recording finding_recording(struct node finding)
{
	return recording_named(node_text(finding, "value", NULL));
}

void finding_disqualify(struct node finding, const char *reason)
{
	if (node_has(finding, NULL))
		node_set_text(finding, "disqualified", reason);
}

void finding_withdraw(struct node finding, const char *reason)
{
	node_set_text(finding, "state", state_names[FINDING_INCONCLUSIVE]);
	node_set_format(finding, "why", "%s: %s", reason, node_text(finding, "why", ""));
	node_remove(finding, "value");
	node_remove(finding, "low");
	node_remove(finding, "high");
}

struct node finding_get(struct node result, const char *name)
{
	return node_get(node_get(result, "findings"), name);
}

enum finding_state finding_state(struct node finding)
{
	for (size_t state = 0; state < COUNT_OF(state_names); state++)
		if (node_text_is(finding, "state", state_names[state]))
			return (enum finding_state)state;
	return FINDING_INCONCLUSIVE;
}

bool finding_smr_is_in_doubt(struct node finding, bool kept_data)
{
	return kept_data && finding_recording(finding) == RECORDING_DM_SMR &&
	       finding_state(finding) != FINDING_MEASURED;
}

double finding_value(struct node result, const char *name)
{
	struct node finding = finding_get(result, name);

	return finding_state(finding) >= FINDING_LIKELY ? node_real(finding, "value", NAN) : NAN;
}

enum unit unit_of_key(const char *key)
{
	if (text_ends_with(key, "bytes") || text_starts_with(key, "bytes_") ||
	    text_equal(key, "offset"))
		return UNIT_BYTES;
	if (text_ends_with(key, "seconds"))
		return UNIT_SECONDS;
	if (text_starts_with(key, "rate") ||
	    (text_ends_with(key, "_rate") && !text_equal(key, "rotation_rate")))
		return UNIT_RATE;
	return UNIT_NONE;
}

static struct short_text quantity_text(struct node value, enum unit unit)
{
	double number = node_real(value, NULL, NAN);

	switch (unit) {
	case UNIT_BYTES:
		return size_text(number);
	case UNIT_RATE:
		return rate_text(number);
	case UNIT_SECONDS:
		return duration_text(number);
	default:
		if (node_type(value) == NODE_INT && number >= 0)
			return count_text(node_uint(value, NULL, 0));
		return number_text(number);
	}
}

void value_text(char *out, size_t size, struct node value, enum unit unit)
{
	out[0] = '\0';
	switch (node_type(value)) {
	case NODE_BOOL:
		text_copy(out, size, node_bool(value, NULL, false) ? "yes" : "no");
		break;
	case NODE_INT:
	case NODE_REAL:
		text_copy(out, size, quantity_text(value, unit).s);
		break;
	case NODE_ARRAY:
		node_each (item, value) {
			text_append(out, size, "%s", item.index ? ", " : "");
			size_t used = strlen(out);
			value_text(out + used, size - used, item.value, unit);
		}
		break;
	default:
		text_copy(out, size, node_text(value, NULL, "unknown"));
	}
}

struct node result_advise(struct node result, const char *topic, const char *assumes,
                          const char *format, ...)
{
	struct node row = node_object(node_array(result, "advice"), NULL);
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	text_vformat(text, sizeof text, format, arguments);
	va_end(arguments);
	node_set_text(row, "topic", topic);
	node_set_text(row, "text", text);
	node_set_text(row, "assumes", assumes);
	return row;
}

void result_note(struct node result, const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	text_vformat(text, sizeof text, format, arguments);
	va_end(arguments);
	struct node notes = node_array(result, "notes");
	node_each (note, notes)
		if (node_text_is(note.value, NULL, text))
			return;
	node_set_text(notes, NULL, text);
}

void result_set_inconclusive(struct node result)
{
	node_set_bool(result, "inconclusive", true);
}
