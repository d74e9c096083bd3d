#include "cli/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/commands.h"
#include "probe/measure.h"

static void *struct_of(const struct flag *flag, struct invocation *invocation)
{
	void *const places[] = {
	    [IN_INVOCATION] = invocation,
	    [IN_SETTINGS] = invocation->settings,
	    [IN_PROBE_SETTINGS] = invocation->probe_settings,
	    [IN_LOG_HINTS] = &invocation->log_hints,
	};

	return places[flag->place];
}

/* Names are never abbreviated, as getopt_long would allow: a script must not reach --destroy so. */
static int find_flag(const struct cli_command *command, const char *word, struct flag *found,
                     struct error *err)
{
	struct flag flags[MOST_FLAGS];
	size_t n_flags = command_flags(command, flags), n_dashes = strspn(word, "-");
	char name[64];

	text_format(name, sizeof name, "%.*s", (int)strcspn(word + n_dashes, "="), word + n_dashes);
	struct suggestion meant = {.typed = name};
	for (size_t i = 0; i < n_flags; i++) {
		if (n_dashes == 2 && text_equal(flags[i].option.name, name)) {
			*found = flags[i];
			return 0;
		}
		suggestion_offer(&meant, flags[i].option.name);
	}
	if (meant.best)
		return error_set(err, ERROR_USAGE, "unknown flag %.60s; did you mean --%s?", word,
		                 meant.best);
	return error_set(err, ERROR_USAGE, "unknown flag %.60s; see sgsmr %s --help", word,
	                 command->name);
}

/* Advances `*words` past a value that stands in a word of its own. */
static int parse_flag(char ***words, struct invocation *invocation, struct error *err)
{
	const char *word = text_equal(**words, "-h") ? "--help" : **words, *value = strchr(word, '=');
	struct flag flag;

	if (find_flag(invocation->command, word, &flag, err))
		return -1;
	if (value)
		value++;
	else if (flag.option.type != OPTION_FLAG && (*words)[1] && !text_starts_with((*words)[1], "--"))
		value = *++*words;
	if (option_parse(&flag.option, struct_of(&flag, invocation), value, err))
		return error_prefix(err, "--%s", flag.option.name);
	return 0;
}

static int check_operands(const struct invocation *invocation, struct error *err)
{
	const struct cli_command *command = invocation->command;

	for (size_t i = 0; i < invocation->n_operands; i++)
		if (!invocation->operands[i][0])
			return error_set(err, ERROR_USAGE, "an empty name was given (an unset variable?)");
	if (invocation->n_operands > command->max_operands)
		return error_set(err, ERROR_USAGE, "unexpected '%.80s'; usage: sgsmr %s %s",
		                 invocation->operands[command->max_operands], command->name,
		                 command->operands ? command->operands : "");
	/* A run that is resumed knows its drive. */
	if (invocation->n_operands < command->min_operands && !invocation->resume)
		return error_set(err, ERROR_USAGE, "an argument is missing; usage: sgsmr %s %s",
		                 command->name, command->operands);
	return 0;
}

int arguments_parse(char **words, struct invocation *invocation, struct error *err)
{
	const struct cli_command *command = invocation->command;
	char **operands = words;
	bool flags_ended = false;

	invocation->seed = MEASURE_DEFAULT_SEED;
	invocation->operands = (const char *const *)operands;
	if (command->settings_size && !(invocation->settings = calloc(1, command->settings_size)))
		return error_no_memory(err);
	if (command->probe && probe_new_settings(command->probe, &invocation->probe_settings, err))
		return -1;
	for (; *words; words++) {
		if (flags_ended || (*words)[0] != '-' || !(*words)[1])
			operands[invocation->n_operands++] = *words;
		else if (text_equal(*words, "--"))
			flags_ended = true;
		else if (parse_flag(&words, invocation, err))
			return -1;
	}
	if (invocation->help)
		return 0;
	return consent_check(&invocation->consent, err) ? -1 : check_operands(invocation, err);
}

void arguments_cleanup(struct invocation *invocation)
{
	free(invocation->settings);
	free(invocation->probe_settings);
}
