#include "profile/figures_json.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

struct value value_from_json(struct node node, const char *path)
{
	node = node_get(node, path);
	switch (node_type(node)) {
	case NODE_BOOL:
		return (struct value){VALUE_FLAG, node_bool(node, NULL, false)};
	case NODE_INT:
		return (struct value){VALUE_WHOLE, node_real(node, NULL, NAN)};
	case NODE_REAL:
	case NODE_NULL:
		return (struct value){VALUE_REAL, node_real(node, NULL, NAN)};
	case NODE_TEXT:
		return (struct value){VALUE_WORD, .word = node_text(node, NULL, "")};
	default:
		return (struct value){VALUE_NOT_READ};
	}
}

void value_to_json(struct value value, struct node out, const char *key)
{
	if (value.type == VALUE_FLAG)
		node_set_bool(out, key, value.number != 0);
	else if (value.type == VALUE_WHOLE)
		node_set_int(out, key, value.number < 0x1p63 ? (int64_t)value.number : INT64_MAX);
	else if (value.type == VALUE_REAL)
		node_set_real(out, key, value.number);
	else if (value.type == VALUE_WORD)
		node_set_text(out, key, value.word);
}

void figure_name_to_json(const struct figure *figure, struct node out)
{
	node_set_text(out, "section", figure_section_name(figure));
	node_set_text(out, "name", figure_name(figure).s);
}

bool figure_name_from_json(struct node node, struct figure *figure)
{
	return figure_find(node_text(node, "section", ""), node_text(node, "name", ""), figure);
}

void figure_values_to_json(const struct figure *figure, struct node out)
{
	value_to_json(figure->value, out, "value");
	value_to_json(figure->low, out, "low");
	value_to_json(figure->high, out, "high");
}

void figure_values_from_json(struct node node, struct figure *figure)
{
	figure->value = value_from_json(node, "value");
	figure->low = value_from_json(node, "low");
	figure->high = value_from_json(node, "high");
}

static void set_words_missing_from(struct node out, const char *key, const char *words,
                                   const char *other)
{
	char word[16];

	for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' ')) {
		text_format(word, sizeof word, "%.*s", (int)length, words);
		if (!strstr(other, word))
			node_set_text(node_array(out, key), NULL, word);
	}
}

void id_changes_to_json(const struct figure *a, const struct figure *b, struct node out)
{
	if (!figure_has_flag(a, FIGURE_ID_LIST) || a->value.type != VALUE_WORD ||
	    b->value.type != VALUE_WORD)
		return;
	set_words_missing_from(out, "added", b->value.word, a->value.word);
	set_words_missing_from(out, "removed", a->value.word, b->value.word);
}

void conditions_to_json(const struct conditions *when, struct node out)
{
	out = node_object(out, "when");
	for (size_t i = 0; i < when->count; i++)
		value_to_json(when->values[when->order[i]], out, condition_types[when->order[i]].key);
}

bool conditions_from_json(struct node node, struct conditions *when)
{
	*when = (struct conditions){0};
	node_each (member, node_get(node, "when")) {
		struct value value = value_from_json(member.value, NULL);
		enum condition i = 0;
		while (i < N_CONDITIONS && !text_equal(member.key, condition_types[i].key))
			i++;
		if (i == N_CONDITIONS || !value_is_known(value))
			return false;
		conditions_set(when, i, value);
	}
	return true;
}

void figure_change_to_json(const struct figure *a, const struct figure *b, bool within_noise,
                           struct node result)
{
	struct node row = node_object(node_array(result, "figures"), NULL);
	char text[64];

	figure_name_to_json(a, row);
	conditions_to_json(&a->when, row);
	node_set_real(row, "a", a->value.number);
	node_set_real(row, "b", b->value.number);
	figure_text(text, sizeof text, a);
	node_set_text(row, "a_text", text);
	figure_text(text, sizeof text, b);
	node_set_text(row, "b_text", text);
	node_set_real(row, "change_percent", (b->value.number / a->value.number - 1) * 100);
	node_set_bool(row, "within_noise", within_noise);
}
