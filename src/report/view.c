#include "report/view.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

static const struct view {
	const char *kind;
	view_fn *show;
} views[] = {
    {"identify", identify_view},
    {"health", health_view},
    {"capture", capture_view},
    {"scan", scan_view},
    {"locate", locate_view},
    {"cachemap", cachemap_view},
    {"sweep", sweep_view},
    {"zones", zones_view},
    {"iops", iops_view},
    {"surface", surface_view},
    {"run", jobs_view},
    {"detect", detect_view},
    {"detect-drives", detect_drives_view},
    {"health-drives", health_drives_view},
    {"recover", recover_view},
    {"location", location_view},
    {"profile-list", profile_list_view},
    {"profile-show", profile_show_view},
    {"profile-learn", profile_learn_view},
    {"profile-check", profile_check_view},
    {"compare", compare_view},
    {"report", report_view},
    {"batch", batch_view},
    {"batch-plan", batch_plan_view},
};

static view_fn *view_of(struct node result)
{
	for (size_t i = 0; i < COUNT_OF(views); i++)
		if (node_text_is(result, "kind", views[i].kind))
			return views[i].show;
	return view_findings;
}

void result_title(char *out, size_t size, struct node result)
{
	struct node drive = node_has(result, "drive.model_name") ? node_get(result, "drive") : result;
	char text[512] = "";

	if (node_has(result, "title")) {
		text_copy(text, sizeof text, node_text(result, "title", ""));
	} else if (node_has(drive, "model_name")) {
		text_copy(text, sizeof text, node_text(drive, "model_name", ""));
		if (node_uint(drive, "user_capacity.bytes", 0))
			text_append(text, sizeof text, ", %s",
			            capacity_text(node_real(drive, "user_capacity.bytes", NAN)).s);
		if (node_text(drive, "serial_number", "")[0])
			text_append(text, sizeof text, ", serial %s", node_text(drive, "serial_number", ""));
	} else {
		/* Folders stay out: a page is passed on, and they say nothing of the drive. */
		struct node files = node_get(result, "source.files");
		const char *path = node_text(node_at(files, 0), NULL, ""), *slash = strrchr(path, '/');
		text_copy(text, sizeof text, slash ? slash + 1 : path);
		if (node_count(files) > 1)
			text_append(text, sizeof text, " and %zu more", node_count(files) - 1);
	}
	text_sanitize(out, size, text, strlen(text));
}

static void show_state(struct page *page, struct node result)
{
	if (node_has(result, "damage"))
		page_badge(page, TONE_DOUBT, "DAMAGED", "The run folder does not hold what was measured.");
	else if (node_text_is(result, "state", "interrupted"))
		page_badge(page, TONE_DOUBT, "INTERRUPTED", "This is what was measured until then.");
	else if (node_text_is(result, "state", "failed"))
		page_badge(page, TONE_BAD, "FAILED", "The run stopped early. This is what was measured.");
	else if (node_text_is(result, "state", "running"))
		page_badge(page, TONE_DOUBT, "UNFINISHED",
		           "The run is still going, or it was killed. This is what was saved.");
}

static void show_items(struct page *page, struct node sentences)
{
	node_each (sentence, sentences)
		page_item(page, "%s", node_text(sentence.value, NULL, ""));
}

void view_verdict(struct page *page, struct node judged)
{
	static const char *const words[] = {[TONE_PLAIN] = "INCONCLUSIVE",
	                                    [TONE_GOOD] = "PASS",
	                                    [TONE_DOUBT] = "INCONCLUSIVE",
	                                    [TONE_BAD] = "FAIL"};
	enum tone tone = tone_of_verdict(node_text(judged, "verdict", ""));

	if (!node_has(judged, "verdict"))
		return;
	page_badge(page, tone, words[tone], "");
	show_items(page, node_get(judged, "reasons"));
}

static const struct headline {
	enum recording recording;
	const char *word, *sentence;
	enum finding_state least; /* a short run without signs makes no headline */
	enum tone tone;
} headlines[] = {
    {RECORDING_DM_SMR, "SMR", "The timings are those of a drive-managed SMR drive", FINDING_LIKELY,
     TONE_DOUBT},
    {RECORDING_NO_SMR_SIGNS, "NO SMR SIGNS", "The timings show no sign of SMR", FINDING_MEASURED,
     TONE_GOOD},
    {RECORDING_NOT_ROTATING, "NOT ROTATING", "The timings are not those of a platter",
     FINDING_LIKELY},
};

static const struct headline *headline_of(struct node result)
{
	struct node finding = finding_get(result, "recording");

	for (size_t i = 0; i < COUNT_OF(headlines); i++)
		if (finding_recording(finding) == headlines[i].recording &&
		    finding_state(finding) >= headlines[i].least)
			return &headlines[i];
	return NULL;
}

bool view_headlines_recording(struct node result)
{
	return node_text_is(result, "kind", "detect") || headline_of(result);
}

/* The summary of `detect` says how the drive records; other results get a badge for that. */
static void show_answer(struct page *page, struct node result)
{
	const struct headline *headline = headline_of(result);
	enum tone tone = TONE_PLAIN;
	char sentence[128];

	if (node_text_is(result, "kind", "detect")) {
		tone = headline ? headline->tone : TONE_DOUBT;
	} else if (headline) {
		text_format(sentence, sizeof sentence, "%s (%s).", headline->sentence,
		            node_text(finding_get(result, "recording"), "state", ""));
		page_badge(page, headline->tone, headline->word, sentence);
	}
	if (node_has(result, "summary"))
		page_answer(page, tone, node_text(result, "summary", ""));
}

struct node view_advice_on(struct node result, const char *topic)
{
	node_each (row, node_get(result, "advice"))
		if (node_text_is(row.value, "topic", topic))
			return row.value;
	return (struct node){0};
}

bool view_warns_of_stalls(struct node result)
{
	return node_bool(view_advice_on(result, "timeouts"), "trips_raid_timeout", false);
}

/*
 * The sustained rate repeats a figure. Timeouts matter for SMR, or if the user asked. A job does
 * not find out how a drive records, so it advises even an SSD to rest.
 */
static bool is_minor_advice(struct node result, struct node row)
{
	bool job_on_ssd =
	    node_text_is(result, "kind", "run") && node_int(result, "drive.rotation_rate", -1) == 0;
	bool stalls_matter = finding_recording(finding_get(result, "recording")) == RECORDING_DM_SMR ||
	                     node_real(result, "settings.max_stall_seconds", 0) > 0 ||
	                     view_warns_of_stalls(result);

	return node_text_is(row, "topic", "sustained-rate") ||
	       (node_text_is(row, "topic", "idle-now") && job_on_ssd) ||
	       (node_text_is(row, "topic", "timeouts") && !stalls_matter);
}

static void show_advice(struct page *page, struct node result)
{
	struct node now = view_advice_on(result, "idle-now"),
	            after_burst = view_advice_on(result, "idle-after-burst");
	bool same_rest = node_has(now, NULL) && node_equal(node_get(now, "idle_seconds"),
	                                                   node_get(after_burst, "idle_seconds"));
	bool headed = false;

	node_each (row, node_get(result, "advice")) {
		char text[1024], note[1024] = "";
		/* The view of `detect` gives that advice as a command to copy. */
		if (node_text_is(row.value, "topic", "keep-data") && node_has(result, "keep_data_command"))
			continue;
		if ((same_rest && row.value.json == after_burst.json) ||
		    (is_minor_advice(result, row.value) && !page_wants_details(page)))
			continue;
		if (!headed)
			page_heading(page, "Advice");
		headed = true;
		text_format(text, sizeof text, "%s%s", node_text(row.value, "text", ""),
		            same_rest && row.value.json == now.json
		                ? " Allow as long whenever writes of this size fill its cache."
		                : "");
		if (node_text(row.value, "assumes", "")[0])
			text_format(note, sizeof note, "Assumes: %s", node_text(row.value, "assumes", ""));
		page_item_with_note(page, text, note);
	}
}

/* Nobody should run a long test again for its details, so this names the command that has them. */
static void show_ending(struct page *page, struct node result)
{
	bool saved = node_has(result, "run");

	if (saved)
		page_aside(page, "Saved in %s", node_text(result, "run", ""));
	/* Reads alone take a moment, and some of their advice is not saved. */
	if (page_left_details_out(page) && saved && !node_has(result, "read_only_evidence"))
		page_aside(page, "For more, run `sgsmr %s --details` on that folder.",
		           node_text_is(result, "kind", "batch") ? "status" : "analyze");
	else if (page_left_details_out(page))
		page_aside(page, "For more, add --details.");
}

static void show_plan(struct page *page, struct node plan)
{
	static const struct field fields[] = {
	    {"Would write", "writes"},
	    {"Keeps the data", "keeps_data"},
	    {"From", "offset_bytes"},
	    {"Over a range of", "span_bytes"},
	    {"Would transfer at most", "most_bytes"},
	    {"Expected time", "expected_seconds"},
	    {"Used by", "in_use"},
	    {"Signs of data", "signatures"},
	    {0},
	};

	page_heading(page, "Dry run: nothing was written");
	page_facts(page, plan, fields);
	if (node_has(plan, "refusal"))
		page_badge(page, TONE_BAD, "Would be refused", node_text(plan, "refusal", ""));
}

static void show_report_origin(struct page *page, struct node origin)
{
	const char *time = node_text(origin, "local_time", NULL);

	if (node_has(origin, NULL))
		page_aside(page, "From a smartctl report%s%s, not from the drive.", time ? " of " : "",
		           time ? time : "");
}

void view_result(struct page *page, struct node result)
{
	bool dry_run = node_has(result, "plan.writes") && !node_text_is(result, "kind", "batch-plan");
	char title[512];

	if (node_bool(result, "simulated", false))
		page_mark_simulated(page);
	result_title(title, sizeof title, result);
	if (title[0])
		page_section(page, node_text(result, "anchor", NULL), "%s", title);
	if (node_has(result, "subtitle"))
		page_aside(page, "%s", node_text(result, "subtitle", ""));
	show_report_origin(page, node_get(result, "smartctl_report"));
	show_state(page, result);
	batch_added_view(page, result);
	view_verdict(page, result);
	show_answer(page, result);
	show_advice(page, result);
	page_plots_ahead(page, result);
	if (dry_run)
		show_plan(page, node_get(result, "plan"));
	else
		view_of(result)(page, result);
	if (node_count(node_get(result, "notes")))
		page_heading(page, "Notes");
	show_items(page, node_get(result, "notes"));
	if (node_has(result, "summary") && page_has_scrolled(page))
		page_lead(page, "%s%s", node_bool(result, "simulated", false) ? "Simulated: " : "",
		          node_text(result, "summary", ""));
	show_ending(page, result);
}
