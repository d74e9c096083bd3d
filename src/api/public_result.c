#include <math.h>
#include <stdlib.h>

#include "api/public.h"
#include "api/results.h"
#include "base/text.h"
#include "result/json.h"

const char *sgsmr_version(void)
{
	return SGSMR_VERSION;
}

enum sgsmr_status public_status(int rc, const struct error *err, struct sgsmr_error *error)
{
	if (!rc)
		return SGSMR_OK;
	if (error)
		text_copy(error->message, sizeof error->message, err->text);
	return (enum sgsmr_status)err->kind;
}

int public_result_begin(struct sgsmr_result **result, struct error *err)
{
	*result = calloc(1, sizeof **result);
	if (!*result)
		return error_no_memory(err);
	if (tree_new(&(*result)->tree, err))
		return -1;
	node_set_int(tree_root((*result)->tree), "schema", RESULT_SCHEMA);
	return 0;
}

enum sgsmr_status public_result_end(struct sgsmr_result **result, int rc, struct error *err,
                                    struct sgsmr_error *error)
{
	struct node root = tree_root(*result ? (*result)->tree : NULL);
	struct error later;

	if (rc)
		results_mark_failed(root, err);
	bool worth_keeping = *result && (!rc || node_has(root, "findings"));
	if (!worth_keeping || node_dump(root, &(*result)->json, rc ? &later : err)) {
		sgsmr_result_free(*result);
		*result = NULL;
		rc = -1;
	}
	return public_status(rc, err, error);
}

enum sgsmr_status sgsmr_analyze(const char *path, const char *const *flags,
                                struct sgsmr_result **result, struct sgsmr_error *error)
{
	struct log_hints hints = {0};
	struct record record = {0};
	struct error err;
	int rc = public_result_begin(result, &err);

	for (; !rc && flags && flags[0]; flags += 2)
		rc = option_set(log_hint_options, &hints, flags[0], flags[1], &err);
	if (!rc)
		rc = results_analyze(&path, 1, &hints, &record, tree_root((*result)->tree), &err);
	record_cleanup(&record);
	return public_result_end(result, rc, &err, error);
}

static struct node look_up(const struct sgsmr_result *result, const char *path)
{
	return node_get(tree_root(result ? result->tree : NULL), path);
}

double sgsmr_result_number(const struct sgsmr_result *result, const char *path)
{
	struct node value = look_up(result, path);

	return node_type(value) == NODE_BOOL ? node_bool(value, NULL, false)
	                                     : node_real(value, NULL, NAN);
}

const char *sgsmr_result_text(const struct sgsmr_result *result, const char *path)
{
	return node_text(look_up(result, path), NULL, NULL);
}

const char *sgsmr_result_json(const struct sgsmr_result *result)
{
	return result ? result->json : NULL;
}

void sgsmr_result_free(struct sgsmr_result *result)
{
	if (!result)
		return;
	tree_free(result->tree);
	free(result->json);
	free(result);
}
