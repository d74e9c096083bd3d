/* Drives that come to a stored batch: new ones, retests and those that go on. */
#include <stdlib.h>

#include "base/drive_name.h"
#include "base/text.h"
#include "qualify/run/supervisor.h"
#include "qualify/store/folder.h"
#include "qualify/store/record.h"
#include "result/finding.h"

bool supervisor_sees_under_test(const struct supervisor *supervisor,
                                const struct batch_entry *entry)
{
	return batch_drive_is_under_test(&supervisor->lock, batch_place_of(&supervisor->batch, entry));
}

static int refuse_under_test(const struct job *job, const struct batch_entry *entry,
                             struct error *err)
{
	return error_set(err, ERROR_REFUSED,
	                 "another sgsmr is testing %.200s (the serial '%.60s') in this batch; leave it "
	                 "out%s",
	                 job->name, entry->serial,
	                 drive_name_kind(job->name) == NAME_PATH && !job->mailbox
	                     ? ", or if another drive has taken that name, give serial:SERIAL"
	                     : "");
}

static bool goes_by(const struct drive_record *record, const char *name)
{
	struct node host = node_get(tree_root(record->tree), "host");
	char node[PATH_MAX];

	if (drive_name_kind(name) == NAME_SERIAL)
		return text_equal(drive_name_rest(name), record->drive.serial);
	if (drive_name_kind(name) != NAME_PATH)
		return node_text_is(host, "name", name);
	return realpath(name, node) &&
	       (node_text_is(host, "sd_node", node) || node_text_is(host, "sg_node", node));
}

int supervisor_spare_drives_under_test(const struct supervisor *supervisor,
                                       const struct target *targets, size_t n_targets,
                                       struct error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < supervisor->batch.n_entries; i++) {
		const struct batch_entry *entry = &supervisor->batch.entries[i];
		struct drive_record record;
		char folder[PATH_MAX];
		if (!supervisor_sees_under_test(supervisor, entry))
			continue;
		if (drive_folder(folder, supervisor->request->folder, entry->folder, err))
			return -1;
		rc = drive_record_load(folder, &record, err);
		for (size_t k = 0; !rc && !record.finished && k < n_targets; k++)
			if (goes_by(&record, targets[k].name))
				rc = refuse_under_test(&(struct job){targets[k].name}, entry, err);
		drive_record_cleanup(&record);
	}
	return rc;
}

static bool is_entry_of(const struct batch_entry *entry, const struct identity *identity)
{
	return text_equal(entry->model, identity->model) &&
	       entry->capacity_bytes == identity->n_blocks * identity->block_bytes;
}

int supervisor_find_entry(struct supervisor *supervisor, struct job *job, struct error *err)
{
	const struct identity *identity = &job->mailbox->identity;
	const struct batch_entry *latest = batch_latest_test(&supervisor->batch, identity->serial);
	bool adding = supervisor->request->add, finished;

	job->entry = NULL;
	if (adding && (!latest || identity->serial_from_bridge))
		return 0;
	if (adding && !is_entry_of(latest, identity))
		return error_set(err, ERROR_REFUSED,
		                 "%.150s has the serial '%.60s', as has a drive of another model or size "
		                 "in this batch; no result could tell them apart, so start a new batch",
		                 job->name, identity->serial);
	if (!latest || !is_entry_of(latest, identity))
		return error_set(err, ERROR_REFUSED,
		                 "%.200s, a %s with the serial '%.60s', is not a drive of this batch; "
		                 "--add takes new ones",
		                 job->name, identity->model, identity->serial);
	bool under_test = supervisor_sees_under_test(supervisor, latest);
	if (drive_folder(job->mailbox->folder, supervisor->request->folder, latest->folder, err) ||
	    drive_record_is_finished(job->mailbox->folder, &finished, err))
		return -1;
	if (finished && adding) {
		result_note(supervisor->result,
		            "%s is a retest. Its earlier record is kept, and no retest clears a failure.",
		            identity->serial);
		return 0;
	}
	if (!finished && under_test)
		return refuse_under_test(job, latest, err);
	/* Also for --add: starting over would drop what the stage under way has found. */
	job->entry = latest;
	job->mailbox->resumes = true;
	if (finished)
		job_release(job);
	return 0;
}

static bool is_for_any_drive(const struct profile *profile, const struct batch *batch)
{
	for (size_t i = 0; i < batch->n_entries; i++)
		if (profile_is_for(profile, batch->entries[i].model, NULL))
			return true;
	return false;
}

int supervisor_load_new_profiles(struct supervisor *supervisor, struct error *err)
{
	struct profiles library = {0};
	int rc = profiles_load(supervisor->request->profiles, &library, err);

	for (size_t i = 0; !rc && i < library.count; i++) {
		if (is_for_any_drive(&library.items[i], &supervisor->batch))
			continue;
		struct profile *taken = profiles_add(&supervisor->profiles, library.items[i].place, err);
		if (!taken) {
			rc = -1;
			break;
		}
		*taken = library.items[i];
		library.items[i] = (struct profile){0};
	}
	profiles_cleanup(&library);
	return rc;
}
