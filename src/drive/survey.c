#include "drive/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "drive/attach.h"

#define ANSWER_SECONDS 5
#define EXIT_WAIT_MS 200

/* In memory that the asking process shares with its parent. */
struct inquest {
	struct sighting sighting;
	bool complete;
	pid_t process;
};

int survey_open(const struct host_roots *roots, struct survey *survey, struct error *err)
{
	*survey = (struct survey){0};
	if (host_disks_list(roots, &survey->disks, err))
		return -1;
	survey->sightings = calloc(survey->disks.count + 1, sizeof *survey->sightings);
	if (!survey->sightings) {
		survey_close(survey);
		return error_no_memory(err);
	}
	for (size_t i = 0; i < survey->disks.count; i++) {
		const struct host_disk *disk = &survey->disks.items[i];
		struct sighting *sighting = &survey->sightings[i];
		*sighting = (struct sighting){
		    .disk = disk,
		    .size_bytes = disk->size_bytes,
		    .rotation_rate = -1,
		    .declared = disk->host_managed ? DECLARED_HOST_MANAGED : DECLARED_NONE,
		};
		text_copy(sighting->model, sizeof sighting->model, disk->model);
		text_copy(sighting->serial, sizeof sighting->serial, disk->serial);
		text_copy(sighting->wwn, sizeof sighting->wwn, disk->wwn);
	}
	return 0;
}

void survey_close(struct survey *survey)
{
	free(survey->disks.items);
	free(survey->sightings);
	*survey = (struct survey){0};
}

void sighting_learn(struct sighting *sighting, const struct identity *identity)
{
	sighting->asked = sighting->answered = true;
	text_copy(sighting->model, sizeof sighting->model, identity->model);
	text_copy(sighting->serial, sizeof sighting->serial, identity->serial);
	if (identity->wwn[0])
		text_copy(sighting->wwn, sizeof sighting->wwn, identity->wwn);
	if (identity->multi_actuator)
		text_copy(sighting->device_wwn, sizeof sighting->device_wwn, identity->device_wwn);
	sighting->serial_from_bridge = identity->serial_from_bridge;
	sighting->raid_volume = identity->raid_volume;
	sighting->locked = identity->locked;
	if (identity->n_blocks)
		sighting->size_bytes = identity->n_blocks * identity->block_bytes;
	sighting->block_bytes = identity->block_bytes;
	sighting->rotation_rate = identity->rotation_rate;
	sighting->declared = identity->declared;
}

bool sighting_needs_asking(const struct sighting *sighting)
{
	return !sighting->disk->serial[0] || host_disk_is_usb(sighting->disk);
}

const struct host_node *sighting_node(const struct sighting *sighting)
{
	const struct host_disk *disk = sighting->disk;

	return disk->sg.name[0] && sysfs_exists("%s/%s", disk->roots->dev, disk->sg.name) ? &disk->sg
	                                                                                  : &disk->sd;
}

enum kinship sighting_kinship(const struct sighting *a, const struct sighting *b)
{
	bool both_named = a->serial[0] && b->serial[0];
	bool same_serial = both_named && text_equal(a->serial, b->serial) && !a->serial_from_bridge &&
	                   !b->serial_from_bridge;
	bool same_wwn = a->wwn[0] && strcasecmp(a->wwn, b->wwn) == 0;
	bool sizes_agree = a->size_bytes == b->size_bytes || !a->answered || !b->answered;

	/* USB bridges make up a WWN, and often the same one for every bay. */
	if (same_wwn && !same_serial && (host_disk_is_usb(a->disk) || host_disk_is_usb(b->disk)))
		return KIN_NONE;
	if (same_wwn && (same_serial || !both_named) && sizes_agree)
		return KIN_OTHER_PATH;
	if (!same_wwn && a->device_wwn[0] && text_equal(a->device_wwn, b->device_wwn))
		return KIN_OTHER_ACTUATOR;
	if (same_serial)
		return KIN_SAME_SERIAL;
	return same_wwn ? KIN_SAME_WWN : KIN_NONE;
}

/* A process stuck in the kernel must not keep our output pipe, or a claimed disk, open. */
static bool keep_only(int lifeline)
{
	enum { KEPT = STDERR_FILENO + 1 };

	if (dup2(lifeline, KEPT) < 0)
		return false;
	closefrom(KEPT + 1);
	int nowhere = open("/dev/null", O_RDWR);
	for (int fd = 0; fd < KEPT; fd++)
		if (dup2(nowhere, fd) < 0)
			return false;
	return true;
}

static void ask(struct inquest *inquest)
{
	struct sighting *sighting = &inquest->sighting;
	const struct host_node *node = sighting_node(sighting);
	struct error err = {.text = "it has no device node; load the sg module"};
	char path[PATH_MAX];
	struct drive *drive;

	host_node_path(sighting->disk, node, path);
	if (!node->name[0] || drive_open_node(sighting->disk->roots, path, &drive, &err)) {
		text_copy(sighting->problem, sizeof sighting->problem, err.text);
	} else {
		sighting_learn(sighting, drive_identity(drive));
		sighting->power_mode = drive_power_mode(drive);
		drive_close(drive);
	}
	inquest->complete = true;
}

/* Nothing is ever written to the pipe: it hangs up when the last process has ended. */
static void wait_for_hang_up(int lifeline, int timeout_ms)
{
	struct pollfd watch = {lifeline, POLLIN};

	while (poll(&watch, 1, timeout_ms) < 0 && errno == EINTR)
		continue;
}

static void collect(struct survey *survey, struct inquest *inquests, int lifeline)
{
	wait_for_hang_up(lifeline, ANSWER_SECONDS * 1000);
	for (size_t i = 0; i < survey->disks.count; i++)
		if (inquests[i].process > 0 && !inquests[i].complete)
			kill(inquests[i].process, SIGKILL);
	wait_for_hang_up(lifeline, EXIT_WAIT_MS);
	for (size_t i = 0; i < survey->disks.count; i++) {
		struct sighting *sighting = &survey->sightings[i];
		if (inquests[i].process <= 0)
			continue;
		bool complete = inquests[i].complete;
		waitpid(inquests[i].process, NULL, complete ? 0 : WNOHANG);
		if (complete)
			*sighting = inquests[i].sighting;
		else
			text_format(sighting->problem, sizeof sighting->problem, "no answer within %d s",
			            ANSWER_SECONDS);
		sighting->asked = true;
	}
}

static int start_all(const struct survey *survey, struct inquest *inquests, int lifeline,
                     struct error *err)
{
	for (size_t i = 0; i < survey->disks.count; i++) {
		if (!survey->sightings[i].wanted || survey->sightings[i].asked)
			continue;
		inquests[i].sighting = survey->sightings[i];
		pid_t process = fork();
		if (process < 0)
			return error_errno(err, ERROR_SYSTEM, "cannot start a process to ask a drive");
		if (!process) {
			if (keep_only(lifeline))
				ask(&inquests[i]);
			_exit(0);
		}
		inquests[i].process = process;
	}
	return 0;
}

int survey_ask(struct survey *survey, struct error *err)
{
	size_t bytes = (survey->disks.count + 1) * sizeof(struct inquest);
	struct inquest *inquests =
	    mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int ends[2], rc;

	if (inquests == MAP_FAILED)
		return error_no_memory(err);
	if (pipe2(ends, O_CLOEXEC)) {
		rc = error_errno(err, ERROR_SYSTEM, "cannot make a pipe");
	} else {
		rc = start_all(survey, inquests, ends[1], err);
		close(ends[1]);
		collect(survey, inquests, ends[0]);
		close(ends[0]);
	}
	munmap(inquests, bytes);
	return rc;
}

int survey_ask_all(struct survey *survey, struct error *err)
{
	for (size_t i = 0; i < survey->disks.count; i++)
		survey->sightings[i].wanted = true;
	return survey_ask(survey, err);
}
