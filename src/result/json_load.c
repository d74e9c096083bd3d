/*
 * When its token buffer cannot grow, jansson 2.14 drops a character and goes on; if that was a
 * closing quote, it then writes past the end of the heap. So an object gets a made-up first member
 * that grows the buffer for every later token, and the input ends as soon as that fails.
 */
#include "result/json_load.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

#include "base/macros.h"

#define FILLER_END "\":0,"
enum { FIRST_BUFFER_BYTES = 16 };

struct feed {
	const char *text;
	size_t length, n_fed;
	size_t filler_at, key_bytes, n_filler_fed;
};

static size_t longest_token(const char *text, size_t length)
{
	size_t longest = 0, start = 0;
	bool quoted = false;

	for (size_t i = 0; i < length; i++) {
		longest = MAX(longest, i + 2 - start);
		if (quoted && text[i] == '\\')
			i++;
		else if (text[i] == '"')
			quoted = !quoted;
		else if (!quoted && text[i] && strchr(",: \n", text[i]))
			start = i;
	}
	return longest;
}

static size_t after_blanks(const char *text, size_t length, size_t at)
{
	while (at < length && text[at] && strchr(" \t\r\n", text[at]))
		at++;
	return at;
}

static size_t feed_next(void *buffer, size_t room, void *context)
{
	struct feed *feed = context;
	size_t filler_bytes = 1 + feed->key_bytes + strlen(FILLER_END);

	if (errno == ENOMEM)
		return 0;
	if (feed->n_fed == feed->filler_at && feed->n_filler_fed < filler_bytes) {
		size_t at = feed->n_filler_fed++;
		*(char *)buffer = !at                     ? '"'
		                  : at <= feed->key_bytes ? '-'
		                                          : FILLER_END[at - 1 - feed->key_bytes];
		return 1;
	}
	size_t end = feed->n_fed < feed->filler_at ? feed->filler_at : feed->length;
	size_t count = MIN(room, end - feed->n_fed);
	memcpy(buffer, feed->text + feed->n_fed, count);
	feed->n_fed += count;
	return count;
}

json_t *json_load_guarded(const char *text, size_t length, json_error_t *problem)
{
	size_t brace = after_blanks(text, length, 0), key = after_blanks(text, length, brace + 1);
	struct feed feed = {text, length, .filler_at = key, .key_bytes = FIRST_BUFFER_BYTES};

	errno = 0;
	if (key >= length || text[brace] != '{' || text[key] != '"')
		return json_loadb(text, length, 0, problem);
	/* The buffer doubles, so with a power of two it is not the filler's closing quote that does it.
	 */
	for (size_t longest = longest_token(text, length); feed.key_bytes < longest;)
		feed.key_bytes *= 2;
	json_t *json = json_load_callback(feed_next, &feed, 0, problem);
	if (json)
		json_object_del(json, json_object_iter_key(json_object_iter(json)));
	return json;
}
