#include "result/verdict.h"

#include "base/text.h"

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {"pass", "inconclusive", "fail"};

	return names[verdict];
}

enum verdict verdict_of(struct node judged)
{
	if (node_text_is(judged, "verdict", verdict_name(VERDICT_PASS)))
		return VERDICT_PASS;
	return node_text_is(judged, "verdict", verdict_name(VERDICT_FAIL)) ? VERDICT_FAIL
	                                                                   : VERDICT_INCONCLUSIVE;
}

void verdict_raise(struct node judged, enum verdict verdict)
{
	if (!node_has(judged, "verdict") || verdict > verdict_of(judged))
		node_set_text(judged, "verdict", verdict_name(verdict));
	node_array(judged, "reasons");
}

void verdict_add(struct node judged, enum verdict verdict, const char *reason, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, reason);
	text_vformat(text, sizeof text, reason, arguments);
	va_end(arguments);
	verdict_raise(judged, verdict);
	node_set_text(node_array(judged, "reasons"), NULL, text);
}
