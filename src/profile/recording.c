#include "profile/recording.h"

#include <string.h>

#include "base/text.h"
#include "result/finding.h"

static const struct claim {
	const char *value, *words;
	bool shingled;
} claims[] = {
    {"dm-smr", "drive-managed SMR", true},
    {"host-aware", "host-aware SMR", true},
    {"host-managed", "host-managed SMR", true},
    {"cmr", "conventional (CMR)", false},
};

/* NULL where the source claims nothing: no declaration is not a claim to be conventional. */
static const struct claim *claim_of(struct node result, const char *key)
{
	for (size_t i = 0; i < COUNT_OF(claims); i++)
		if (node_text_is(result, key, claims[i].value))
			return &claims[i];
	return NULL;
}

static void flag_contradiction(struct node result, const struct claim *claim, const char *source,
                               const char *flag)
{
	struct node finding = finding_get(result, "recording");
	const char *measured = node_text(finding, "value", NULL);
	bool shingled = text_equal(measured, "dm-smr");

	if (!claim || !measured || finding_state(finding) < FINDING_LIKELY)
		return;
	/* A fill that met no cliff may just have been too short: it says nothing against SMR. */
	if (text_equal(measured, "no-smr-signs") && !node_text_is(result, "kind", "detect"))
		return;
	if (shingled == claim->shingled && !text_equal(measured, "not-rotating"))
		return;
	node_set_bool(result, flag, true);
	result_note(result,
	            "The measurement (%s) contradicts %s, which says %s. One model number can cover "
	            "different drives, and a bridge or controller can hide the one behind it.",
	            measured, source, claim->words);
}

static void append_word(char *out, size_t size, const char *word)
{
	static const char plain[] =
	    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/:,=._+-";

	if (word[0] && !word[strspn(word, plain)]) {
		text_append(out, size, " %s", word);
		return;
	}
	text_append(out, size, " '");
	for (const char *c = word; *c; c++)
		text_append(out, size, *c == '\'' ? "'\\'%c" : "%c", *c);
	text_append(out, size, "'");
}

static void name_next_command(struct node result)
{
	const char *serial = node_text(result, "drive.serial_number", "");
	char command[4096] = "sgsmr detect";

	append_word(command, sizeof command, node_text(result, "drive_name", "DRIVE"));
	text_append(command, sizeof command, " --destroy");
	append_word(command, sizeof command, serial[0] ? serial : "SERIAL");
	node_set_text(result, "next_command", command);
}

static void append_sources(char *out, size_t size, struct node result)
{
	const struct claim *declared = claim_of(result, "declared_recording");
	const struct claim *listed = claim_of(result, "listed_recording");
	struct node reads = node_get(result, "read_only_evidence");

	if (declared)
		text_append(out, size, "it declares itself %s", declared->words);
	else if (node_int(result, "drive.rotation_rate", -1) == 0)
		text_append(out, size, "it declares itself solid state");
	else
		text_append(out, size, "it declares nothing (many SMR drives do not)");
	if (listed)
		text_append(out, size, ", the model list has it as %s", listed->words);
	else if (node_text_is(result, "listed_recording", "mixed"))
		text_append(out, size, ", the model list has this model as sold both ways");
	else
		text_append(out, size, ", the model list does not have it");
	text_append(out, size, ", and reads alone show %s",
	            node_text_is(reads, "medium", "rotating")       ? "only that it rotates"
	            : node_text_is(reads, "medium", "not-rotating") ? "no platter"
	                                                            : "no seek");
}

static void sum_up_hints(struct node result)
{
	const struct claim *listed = claim_of(result, "listed_recording");
	struct node reads = node_get(result, "read_only_evidence");
	bool solid =
	    node_text_is(reads, "medium", "not-rotating") ||
	    (node_bool(reads, "instant", false) && node_int(result, "drive.rotation_rate", -1) == 0);
	bool declared = claim_of(result, "declared_recording");
	char summary[1024];

	text_format(summary, sizeof summary, "%s: ",
	            declared           ? "SMR, by the drive's own word"
	            : solid            ? "Not a shingled platter"
	            : !listed          ? "Unknown without writing"
	            : listed->shingled ? "Probably SMR, but not measured"
	                               : "Probably not SMR, but not measured");
	append_sources(summary, sizeof summary, result);
	if (declared || solid) {
		node_remove(result, "inconclusive");
	} else {
		text_append(summary, sizeof summary,
		            "; `sgsmr detect` with --destroy would settle it, and erase the drive");
		name_next_command(result);
	}
	node_set_format(result, "summary", "%s.", summary);
}

void recording_reconcile(struct node result)
{
	flag_contradiction(result, claim_of(result, "listed_recording"), "the model list",
	                   "contradicts_list");
	flag_contradiction(result, claim_of(result, "declared_recording"), "the drive's own word",
	                   "contradicts_declaration");
	if (node_has(result, "read_only_evidence.medium"))
		sum_up_hints(result);
}
