/* Findings in people's words. */
#include <string.h>

#include "base/text.h"
#include "report/view.h"
#include "result/labels.h"

/* Evidence longer than this is not given twice in a row. */
#define LONGEST_REPEATED 40

enum {
	OF_A_CACHE = 1 << 0, /* does not apply to a drive that shows no cache */
	MINOR = 1 << 1,      /* a detail */
	ALARM = 1 << 2,      /* a detail while it is 0 */
	AFTER_SIZE = 1 << 3, /* comes from the same cliff as the cache's size */
};

/* A finding that is not here is always shown, in the unit that its key implies. */
static const struct known {
	const char *name;
	unsigned flags;
	const char *suffix;
} known[] = {
    {"cache_bytes", OF_A_CACHE},
    {"cache_writes", OF_A_CACHE | MINOR},
    {"cache_limit", OF_A_CACHE | MINOR},
    {"cache_location", OF_A_CACHE},
    {"map_entries", OF_A_CACHE},
    {"journal_slots", OF_A_CACHE},
    {"entries_crossover_bytes", OF_A_CACHE | MINOR},
    {"slots_crossover_bytes", OF_A_CACHE | MINOR},
    {"journal_period", OF_A_CACHE | AFTER_SIZE, " chunks"},
    {"rate_before", AFTER_SIZE},
    {"rate_after", OF_A_CACHE | AFTER_SIZE},
    {"cleaning_policy", OF_A_CACHE},
    {"cleaning_delay_seconds", OF_A_CACHE | MINOR},
    {"recovery_seconds", OF_A_CACHE},
    {"band_bytes", OF_A_CACHE},
    {"stalls_over_7s", ALARM},
    {"stalls_over_30s", ALARM},
    {"zone_shape", MINOR},
    {"queue_gain", MINOR},
    {"seek_full_seconds", MINOR},
    {"rpm", 0, " rpm"},
};

static struct known find_known(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (text_equal(known[i].name, name))
			return known[i];
	return (struct known){name};
}

static bool applies(struct node result, const char *name)
{
	enum recording recording = finding_recording(finding_get(result, "recording"));

	/* Sequential writes may skip the cache, so how many there were is no bound on it. */
	if (find_known(name).flags & OF_A_CACHE &&
	    node_text_is(result, "settings.pattern", "sequential") &&
	    finding_state(finding_get(result, name)) == FINDING_AT_LEAST)
		return false;
	return !(find_known(name).flags & OF_A_CACHE) ||
	       finding_state(finding_get(result, name)) >= FINDING_LIKELY ||
	       (recording != RECORDING_NO_SMR_SIGNS && recording != RECORDING_NOT_ROTATING);
}

static bool is_detail(struct node result, const char *name)
{
	struct node finding = finding_get(result, name);
	unsigned flags = find_known(name).flags;

	if (node_has(finding, "disqualified") && !(flags & (MINOR | ALARM)))
		return false;
	if (text_equal(name, "recording"))
		return view_headlines_recording(result);
	if (view_warns_of_stalls(result) && (flags & ALARM || text_equal(name, "worst_stall_seconds")))
		return true;
	if (flags & ALARM)
		return !node_uint(finding, "value", 0);
	/* The count stands in for a size that is not known. */
	if (text_equal(name, "cache_writes") && finding_state(finding) >= FINDING_LIKELY)
		return node_has(finding_get(result, "cache_bytes"), "value");
	/* These are open for the reason that the cache's size is. */
	if (flags & AFTER_SIZE && finding_state(finding) == FINDING_INCONCLUSIVE &&
	    node_text_is(finding_get(result, "cache_bytes"), "state", "inconclusive"))
		return true;
	return flags & MINOR || (finding_state(finding) == FINDING_ABSENT && !text_equal(name, "dips"));
}

static void label_finding(char *out, size_t size, struct node result, const char *name)
{
	bool no_cliff = finding_state(finding_get(result, "rate_after")) == FINDING_ABSENT;

	key_label(out, size, no_cliff && text_equal(name, "rate_before") ? "write_rate" : name);
}

static void part_text(char *out, size_t size, const char *name, struct node finding,
                      const char *part)
{
	static const enum field_style styles[] = {[UNIT_NONE] = FIELD_BY_KEY,
	                                          [UNIT_BYTES] = FIELD_SIZE,
	                                          [UNIT_RATE] = FIELD_RATE,
	                                          [UNIT_SECONDS] = FIELD_SECONDS};
	enum field_style style =
	    text_ends_with(name, "_share") ? FIELD_SHARE : styles[unit_of_key(name)];

	field_text(out, size, finding, &(struct field){name, part, style, find_known(name).suffix});
}

static void finding_text(char *out, size_t size, const char *name, struct node finding)
{
	enum finding_state state = finding_state(finding);
	char value[256];

	if (!node_has(finding, "value")) {
		text_copy(out, size, state == FINDING_ABSENT ? "none" : "inconclusive");
		return;
	}
	if (state == FINDING_AT_LEAST && node_real(finding, "value", 1) == 0) {
		text_copy(out, size, "none so far");
		return;
	}
	part_text(value, sizeof value, name, finding, "value");
	text_format(out, size, "%s%s", state == FINDING_AT_LEAST ? "at least " : "",
	            value_phrase(name, value));
}

static void range_text(char *out, size_t size, const char *name, struct node finding)
{
	char low[64], high[64];

	out[0] = '\0';
	if (!node_has(finding, "low") || !node_has(finding, "high"))
		return;
	part_text(low, sizeof low, name, finding, "low");
	part_text(high, sizeof high, name, finding, "high");
	if (text_equal(low, high))
		return;
	/* "31.9 to 32.1 GiB": a unit that both ends share is said once. */
	char *unit = strchr(low, ' ');
	if (text_equal(unit, strchr(high, ' ')) && unit == strrchr(low, ' '))
		*unit = '\0';
	text_format(out, size, "%s to %s", low, high);
}

static void show_finding(struct page *page, struct node result, const char *name,
                         const char *same_as)
{
	struct node finding = finding_get(result, name);
	char label[128], value[256], range[160], why[2048];
	enum finding_state state = finding_state(finding);
	struct shown_figure figure = {label, value, range, .why = why,
	                              .warns = state == FINDING_INCONCLUSIVE};

	label_finding(label, sizeof label, result, name);
	finding_text(value, sizeof value, name, finding);
	range_text(range, sizeof range, name, finding);
	text_copy(why, sizeof why, node_text(finding, "why", ""));
	char *next_step = strrchr(why, ';'); /* given once is enough */
	if (next_step && next_step[1] && strstr(node_text(result, "summary", ""), next_step + 1) &&
	    !page_wants_details(page))
		*next_step = '\0';
	if (same_as)
		text_format(why, sizeof why, "see \"%s\"", same_as);
	if (node_has(finding, "value") && state != FINDING_AT_LEAST)
		figure.state = node_text(finding, "state", "inconclusive");
	if (state != FINDING_MEASURED)
		figure.tone = TONE_DOUBT;
	if (node_has(finding, "disqualified")) {
		figure.state = "not the drive's own";
		figure.tone = TONE_DOUBT;
		figure.warns = true;
		if (state != FINDING_INCONCLUSIVE && why[0] && !page_wants_details(page))
			why[0] = '\0';
		text_append(why, sizeof why, "%s%s", why[0] ? "; " : "",
		            node_text(finding, "disqualified", ""));
	}
	page_figure(page, &figure);
}

void view_findings(struct page *page, struct node result)
{
	struct node findings = node_get(result, "findings");
	const char *told = "";
	char teller[128] = "";

	if (node_type(findings) != NODE_OBJECT || !node_first(findings).key)
		return;
	if (!page_is_brief(page))
		page_heading(page, "Findings");
	node_each (finding, findings) {
		if (!applies(result, finding.key) ||
		    (is_detail(result, finding.key) && !page_wants_details(page)))
			continue;
		const char *why = node_text(finding.value, "why", "");
		bool repeats = strlen(why) > LONGEST_REPEATED && text_equal(why, told);
		show_finding(page, result, finding.key, repeats ? teller : NULL);
		if (!repeats)
			label_finding(teller, sizeof teller, result, finding.key);
		/* A brief page has not given the evidence of a sure figure. */
		told =
		    page_is_brief(page) && finding_state(finding.value) != FINDING_INCONCLUSIVE ? "" : why;
	}
}
