#include "report/pages/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"

enum { PIPE_WIDTH = 80, NARROWEST = 40, WIDEST = 200 };

static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value && value[0] ? value : NULL;
}

static bool locale_is_utf8(void)
{
	static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *locale = variable(names[i]);
		if (locale)
			return strcasestr(locale, "UTF-8") || strcasestr(locale, "utf8");
	}
	return false;
}

static size_t screen_width(int fd)
{
	struct winsize window;
	struct error ignored;
	uint64_t columns;
	const char *asked = variable("COLUMNS");

	if (asked && parse_count(asked, &columns, &ignored) == 0 && columns)
		return CLAMP(columns, NARROWEST, WIDEST);
	if (ioctl(fd, TIOCGWINSZ, &window) == 0 && window.ws_col)
		return CLAMP(window.ws_col, NARROWEST, WIDEST);
	return PIPE_WIDTH;
}

struct terminal terminal_detect(FILE *out)
{
	int fd = fileno(out);
	bool screen = fd >= 0 && isatty(fd);
	const char *type = variable("TERM");

	return (struct terminal){
	    .width = screen ? screen_width(fd) : PIPE_WIDTH,
	    .screen = screen,
	    .colour = screen && !variable("NO_COLOR") && type && !text_equal(type, "dumb"),
	    .utf8 = locale_is_utf8(),
	};
}

static size_t character_bytes(const char *text)
{
	unsigned char first = (unsigned char)text[0];

	return first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
}

/* What an ASCII terminal gets for a character that it lacks. */
static const char *ascii_for(const char *character)
{
	static const char *const spellings[][2] = {
	    {"°", ""},    {"µ", "u"}, {"±", "+/-"}, {"×", "x"},  {"–", "-"},  {"—", "-"},
	    {"…", "..."}, {"’", "'"}, {"“", "\""},  {"”", "\""}, {"→", "->"}, {"·", "-"},
	};

	for (size_t i = 0; i < COUNT_OF(spellings); i++)
		if (text_starts_with(character, spellings[i][0]))
			return spellings[i][1];
	return "?";
}

/* East Asian scripts and pictographs, by their first byte; wcwidth() would need the locale. */
static bool is_wide(const char *character)
{
	unsigned char first = (unsigned char)character[0];

	return (first >= 0xe3 && first <= 0xed) || first == 0xf0;
}

size_t terminal_columns(const struct terminal *terminal, const char *text, size_t length)
{
	size_t columns = 0;

	for (size_t at = 0; at < length; at += character_bytes(text + at)) {
		if (character_bytes(text + at) > 1 && !terminal->utf8)
			columns += strlen(ascii_for(text + at));
		else
			columns += is_wide(text + at) ? 2 : 1;
	}
	return columns;
}

size_t terminal_fit(const struct terminal *terminal, const char *text, size_t width)
{
	size_t fitted = 0, columns = 0;

	while (text[fitted]) {
		size_t word = strspn(text + fitted, " ");
		word += strcspn(text + fitted + word, " ");
		columns += terminal_columns(terminal, text + fitted, word);
		if (columns > width && fitted)
			break;
		fitted += word;
	}
	return fitted;
}

const char *tone_ink(enum tone tone)
{
	static const char *const inks[] = {INK_NONE, "1;32", "1;33", "1;31"};

	return inks[tone];
}

void terminal_put(struct page *page, const char *ink, const char *text, size_t length)
{
	bool coloured = page->terminal.colour && ink[0] && length;

	if (coloured)
		fprintf(page->out, "\033[%sm", ink);
	for (size_t at = 0; at < length; at += character_bytes(text + at)) {
		size_t bytes = character_bytes(text + at);
		if (bytes == 1 || page->terminal.utf8)
			fwrite(text + at, 1, bytes, page->out);
		else
			fputs(ascii_for(text + at), page->out);
	}
	if (coloured)
		fputs("\033[0m", page->out);
}

void terminal_pad(struct page *page, size_t columns)
{
	fprintf(page->out, "%*s", (int)columns, "");
}

void terminal_wrap(struct page *page, const char *ink, const char *text, size_t indent)
{
	size_t width = page->terminal.width > indent ? page->terminal.width - indent : 1;

	for (;;) {
		size_t length = terminal_fit(&page->terminal, text, width);
		terminal_put(page, ink, text, length);
		fputc('\n', page->out);
		text += length + strspn(text + length, " ");
		if (!*text)
			return;
		terminal_pad(page, indent);
	}
}
