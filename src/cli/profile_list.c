#include "cli/command.h"
#include "profile/library.h"

static bool holds_text(struct node array, const char *text)
{
	node_each (item, array)
		if (node_text_is(item.value, NULL, text))
			return true;
	return false;
}

static void outline(struct node profile)
{
	struct node sections = node_array(profile, "sections");

	node_each (figure, node_get(profile, "figures")) {
		const char *section = node_text(figure.value, "section", "");
		if (node_text_is(figure.value, "name", "recording"))
			node_set_copy(profile, "recording", node_get(figure.value, "value"));
		else if (!holds_text(sections, section))
			node_set_text(sections, NULL, section);
	}
	node_remove(profile, "figures");
}

static int list(struct invocation *invocation, struct node result, struct error *err)
{
	struct node profiles = node_array(result, "profiles");

	if (profile_library_load(invocation->profiles, profiles, err))
		return -1;
	node_each (profile, profiles)
		outline(profile.value);
	return 0;
}

const struct cli_command profile_list_command = {
    .name = "profile list",
    .summary = "the models that have a profile",
    .description = "Lists the profiles in the order in which they are tried: --profiles, "
                   "~/.config/sgsmr/profiles, /etc/sgsmr/profiles, then the shipped ones.",
    .example = "sgsmr profile list",
    .takes = TAKES_PROFILES,
    .run = list,
};
