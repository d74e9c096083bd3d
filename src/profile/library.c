#include "profile/library.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"
#include "profile/figures.h"
#include "profile/model_name.h"
#include "profile/profile.h"

#define SHIPPED_FOLDER "profiles/"
#define SYSTEM_FOLDER "/etc/sgsmr/profiles"

struct shelf {
	struct node profiles;
	const char *place;
};

static struct node add_profile(const struct shelf *shelf)
{
	struct node profile = node_object(shelf->profiles, NULL);

	node_set_text(profile, "place", shelf->place);
	return profile;
}

static bool is_ini(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && strcasecmp(dot, ".ini") == 0;
}

static int load_entry(void *context, const char *path, struct error *err)
{
	return is_ini(path) ? profile_load(path, add_profile(context), err) : 0;
}

static int load_folder(const char *folder, const char *place, struct node profiles,
                       struct error *err)
{
	return folder_each(folder, load_entry, &(struct shelf){profiles, place}, err);
}

static int load_shipped(struct node profiles, struct error *err)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		struct lines *lines;
		if (!is_ini(file->path) || strchr(file->path + strlen(SHIPPED_FOLDER), '/'))
			continue;
		if (lines_open_bytes(file->path, file->bytes, file->length, &lines, err))
			return -1;
		int rc = profile_read(lines, add_profile(&(struct shelf){profiles, "shipped"}), err);
		lines_close(lines);
		if (rc)
			return -1;
	}
	return 0;
}

int profile_library_load(const char *folder, struct node profiles, struct error *err)
{
	const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
	char own[PATH_MAX] = "";

	if (config && config[0])
		text_format(own, sizeof own, "%s/sgsmr/profiles", config);
	else if (home)
		text_format(own, sizeof own, "%s/.config/sgsmr/profiles", home);
	if ((folder && load_folder(folder, "given", profiles, err)) ||
	    (path_is_folder(own) && load_folder(own, "user", profiles, err)) ||
	    (path_is_folder(SYSTEM_FOLDER) && load_folder(SYSTEM_FOLDER, "system", profiles, err)))
		return -1;
	return load_shipped(profiles, err);
}

static bool glob_matches(const char *pattern, const char *text)
{
	return fnmatch(pattern, text, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

bool profile_matches(struct node profile, const char *model, const char *firmware)
{
	const char *pattern = node_text(profile, "model", "");
	char token[64];

	model_token(model, token, sizeof token);
	return (glob_matches(pattern, model) || glob_matches(pattern, token)) &&
	       (!firmware || glob_matches(node_text(profile, "firmware", "*"), firmware));
}

struct node profile_for(struct node profiles, struct node result)
{
	struct node identity = result_identity(result), found = {0};
	const char *model = node_text(identity, "model_name", "");
	const char *firmware = node_text(identity, "firmware_version", "");

	node_each (profile, profiles) {
		if (node_has(found, NULL) &&
		    !node_text_is(found, "place", node_text(profile.value, "place", "")))
			break;
		if (!model[0] || !profile_matches(profile.value, model, firmware) ||
		    (node_bool(profile.value, "simulated", false) &&
		     !node_bool(result, "simulated", false)))
			continue;
		if (node_has(profile.value, "firmware"))
			return profile.value;
		if (!node_has(found, NULL))
			found = profile.value;
	}
	return found;
}

static int pick_by_name(struct node profiles, const char *name, struct node profile,
                        struct error *err)
{
	struct suggestion meant = {.typed = name};

	node_each (candidate, profiles) {
		const char *model = node_text(candidate.value, "model", "");
		if (text_alike(model, name) || profile_matches(candidate.value, name, NULL)) {
			node_merge(profile, candidate.value);
			return tree_check(profile, err);
		}
		suggestion_offer(&meant, model);
	}
	return error_set(err, ERROR_USAGE, "'%.80s' is no file, and no model with a profile; %s%s%s",
	                 name, meant.best ? "did you mean " : "see `sgsmr profile list`",
	                 meant.best ? meant.best : "", meant.best ? "?" : "");
}

int profile_named(const char *name, const char *folder, struct node profile, struct error *err)
{
	struct tree *scratch;

	if ((path_exists(name) && !path_is_folder(name)) || is_ini(name) || text_equal(name, "-"))
		return profile_load(name, profile, err);
	if (tree_new(&scratch, err))
		return -1;
	struct node profiles = node_array(tree_root(scratch), "profiles");
	int rc = profile_library_load(folder, profiles, err)
	             ? -1
	             : pick_by_name(profiles, name, profile, err);
	tree_free(scratch);
	return rc;
}
