#include "host/use.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"

/* The kernel gives the first PID namespace this fixed name. */
#define HOST_PID_NAMESPACE "pid:[4026531836]"

/* A node through which a disk can be used: its own two, and one for each partition. */
struct way_in {
	struct host_node node;
	bool is_block;
	struct host_use *use;
};

struct search {
	const struct host_roots *roots;
	struct way_in *ways;
	size_t n_ways, capacity;
	struct way_in current;
};

static const struct way_in *way_by_number(const struct search *search, bool is_block, dev_t number)
{
	for (size_t i = 0; i < search->n_ways; i++)
		if (search->ways[i].is_block == is_block && search->ways[i].node.number == number)
			return &search->ways[i];
	return NULL;
}

/* By number, since a node can be made under any name; by name where the node has gone. */
static const struct way_in *way_by_path(const struct search *search, int folder, const char *path)
{
	struct statx status;
	size_t root_length = strlen(search->roots->dev);

	/* A file on a dead network mount must not hang the search. */
	if (!statx(folder, path, AT_STATX_DONT_SYNC | AT_NO_AUTOMOUNT, STATX_TYPE, &status) &&
	    (S_ISBLK(status.stx_mode) || S_ISCHR(status.stx_mode)))
		return way_by_number(search, S_ISBLK(status.stx_mode),
		                     makedev(status.stx_rdev_major, status.stx_rdev_minor));
	if (!text_starts_with(path, search->roots->dev) || path[root_length] != '/')
		return NULL;
	for (size_t i = 0; i < search->n_ways; i++)
		if (text_equal(path + root_length + 1, search->ways[i].node.name))
			return &search->ways[i];
	return NULL;
}

static void add_lasting_user(const struct way_in *way, const char *role, const char *detail)
{
	remarks_add(&way->use->users, "%s %s%s%s", way->node.name, role, detail[0] ? " " : "", detail);
	way->use->lasting = true;
}

static int note_holder(void *context, const char *holder, struct error *err)
{
	static const struct {
		const char *prefix, *role;
	} roles[] = {
	    {"LVM-", "holds the LVM volume"},
	    {"CRYPT-", "holds the dm-crypt volume"},
	    {"mpath-", "is a path of the multipath device"},
	    {"dm-", "is a member of the device-mapper device"},
	    {"md", "is a member of the md array"},
	    {"", "is held by"},
	};
	const struct search *search = context;
	const char *name = path_last_part(holder);
	char uuid[64], mapped_name[128];
	size_t row = 0;

	(void)err;
	sysfs_text(uuid, sizeof uuid, "%s/dm/uuid", holder);
	sysfs_text(mapped_name, sizeof mapped_name, "%s/dm/name", holder);
	while (!text_starts_with(uuid, roles[row].prefix) && !text_starts_with(name, roles[row].prefix))
		row++;
	add_lasting_user(&search->current, roles[row].role, mapped_name[0] ? mapped_name : name);
	return 0;
}

static int add_way(struct search *search, struct error *err)
{
	if (array_reserve(&search->ways, &search->capacity, search->n_ways + 1, sizeof *search->ways,
	                  err))
		return -1;
	search->ways[search->n_ways++] = search->current;
	return 0;
}

static int add_block_device(struct search *search, const char *folder, struct error *err)
{
	struct way_in *way = &search->current;
	char holders[PATH_MAX];

	text_copy(way->node.name, sizeof way->node.name, path_last_part(folder));
	way->node.number = sysfs_device_number("%s/dev", folder);
	way->is_block = true;
	if (!way->node.number)
		return error_set(err, ERROR_SYSTEM, "cannot read %s/dev", folder);
	if (sysfs_exists("%s/bcache", folder))
		add_lasting_user(way, "is a member of bcache", "");
	return add_way(search, err) || path_join(holders, folder, "holders", err) ||
	               folder_each(holders, note_holder, search, err)
	           ? -1
	           : 0;
}

static int add_partition(void *context, const char *entry, struct error *err)
{
	return sysfs_exists("%s/partition", entry) ? add_block_device(context, entry, err) : 0;
}

static int add_disk(struct search *search, const struct host_disk *disk, struct host_use *use,
                    struct error *err)
{
	char folder[PATH_MAX];

	search->current = (struct way_in){disk->sg, false, use};
	if (disk->sg.name[0] && add_way(search, err))
		return -1;
	if ((!disk->sg.name[0] && sysfs_exists("%s/scsi_generic", disk->folder)) ||
	    (!disk->sd.name[0] && sysfs_exists("%s/block", disk->folder)))
		return error_set(err, ERROR_SYSTEM, "cannot read the nodes of the disk at %s",
		                 disk->address);
	if (!disk->sd.name[0])
		return 0;
	text_format(folder, sizeof folder, "%s/block/%s", disk->folder, disk->sd.name);
	return add_block_device(search, folder, err) ? -1
	                                             : folder_each(folder, add_partition, search, err);
}

/* "36 35 8:17 / /mnt rw - ext4 /dev/sdb1 rw". Btrfs shows a number of its own, so both count. */
static void note_mount(const struct search *search, char *line)
{
	enum { NUMBER_FIELD = 2, PLACE_FIELD = 4 };
	const char *fields[PLACE_FIELD + 1];
	char *rest = line, *tail = strstr(line, " - ");

	if (!tail)
		return;
	*tail = '\0';
	tail += strlen(" - ");
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		if (!(fields[i] = strsep(&rest, " ")))
			return;
	strsep(&tail, " ");
	const char *source = strsep(&tail, " ");
	const struct way_in *way =
	    way_by_number(search, true, device_number_parse(fields[NUMBER_FIELD]));
	if (!way && source && text_starts_with(source, search->roots->dev))
		way = way_by_path(search, AT_FDCWD, source);
	if (way)
		add_lasting_user(way, "is mounted on", fields[PLACE_FIELD]);
}

static void note_swap(const struct search *search, char *line)
{
	const struct way_in *way =
	    line[0] == '/' ? way_by_path(search, AT_FDCWD, strsep(&line, " \t")) : NULL;

	if (way)
		add_lasting_user(way, "is active swap", "");
}

static int each_line(const struct search *search, const char *name,
                     void (*note)(const struct search *search, char *line), struct error *err)
{
	char path[PATH_MAX], *line = NULL;
	size_t size = 0;

	text_format(path, sizeof path, "%s/%s", search->roots->proc, name);
	FILE *file = fopen(path, "re");
	if (!file)
		return error_errno(err, ERROR_SYSTEM, "cannot read %s", path);
	while (getline(&line, &size, file) >= 0)
		note(search, line);
	int rc = feof(file) ? 0 : error_errno(err, ERROR_SYSTEM, "cannot read %s", path);
	free(line);
	fclose(file);
	return rc;
}

/* A loop device neither claims its disk nor shows among the holders. */
static int note_loop(void *context, const char *entry, struct error *err)
{
	char backing[PATH_MAX];
	const struct way_in *way = sysfs_text(backing, sizeof backing, "%s/loop/backing_file", entry)
	                               ? way_by_path(context, AT_FDCWD, backing)
	                               : NULL;

	(void)err;
	if (way)
		add_lasting_user(way, "backs", path_last_part(entry));
	return 0;
}

static int note_open_file(const struct search *search, const char *process, DIR *files,
                          const char *number)
{
	char target[PATH_MAX], program[32];
	ssize_t length = readlinkat(dirfd(files), number, target, sizeof target - 1);

	if (length < 0)
		return errno == ENOENT || errno == ESRCH ? 0 : -1;
	target[length] = '\0';
	if (target[0] != '/')
		return 0;
	const struct way_in *way = way_by_path(search, dirfd(files), number);
	if (!way && text_starts_with(target, search->roots->dev))
		way = way_by_path(search, AT_FDCWD, target);
	if (!way)
		return 0;
	sysfs_text(program, sizeof program, "%s/comm", process);
	remarks_add(&way->use->users, "%s is open in %s (process %s)", way->node.name, program,
	            path_last_part(process));
	return 0;
}

/* Goes on past a process that it may not look into, and leaves the reason in `err`. */
static int note_process(void *context, const char *process, struct error *err)
{
	char path[PATH_MAX], *end;
	long id = strtol(path_last_part(process), &end, 10);

	if (*end || id == getpid())
		return 0;
	text_format(path, sizeof path, "%s/fd", process);
	DIR *files = opendir(path);
	int cause = files || errno == ENOENT || errno == ESRCH ? 0 : errno;
	for (struct dirent *entry; files && (entry = readdir(files));)
		if (entry->d_name[0] != '.' && note_open_file(context, process, files, entry->d_name))
			cause = errno;
	if (files)
		closedir(files);
	if (cause)
		error_format(err, ERROR_SYSTEM, "cannot see what process %ld has open: %s%s", id,
		             strerror(cause), cause == EACCES ? "; run as root" : "");
	return 0;
}

static int find_programs(struct search *search, struct error *err)
{
	char path[PATH_MAX], namespace[64] = "";
	struct error blind_spot = {ERROR_NONE};

	if (folder_each(search->roots->proc, note_process, search, &blind_spot) || blind_spot.kind) {
		*err = blind_spot;
		return -1;
	}
	text_format(path, sizeof path, "%s/self/ns/pid", search->roots->proc);
	if (readlink(path, namespace, sizeof namespace - 1) > 0 &&
	    !text_equal(namespace, HOST_PID_NAMESPACE))
		return error_set(err, ERROR_SYSTEM,
		                 "the host's programs cannot be seen from this container; start it with "
		                 "the host's PID namespace (--pid=host)");
	/* With hidepid, other users' processes are not even listed. */
	if (!sysfs_exists("%s/1/fd", search->roots->proc))
		return error_set(err, ERROR_SYSTEM, "other users' programs are hidden; run as root");
	return 0;
}

static int find_all(struct search *search, struct error *err)
{
	char block[PATH_MAX];

	if (each_line(search, "self/mountinfo", note_mount, err))
		return -1;
	if (sysfs_exists("%s/swaps", search->roots->proc) && each_line(search, "swaps", note_swap, err))
		return -1;
	if (path_join(block, search->roots->sys, "block", err) ||
	    folder_each(block, note_loop, search, err))
		return -1;
	return find_programs(search, err);
}

int host_uses_find(const struct host_disk *disks, size_t count, struct host_use *uses,
                   struct error *err)
{
	if (!count)
		return 0;

	struct search search = {disks->roots};
	int rc = 0;

	memset(uses, 0, count * sizeof *uses);
	for (size_t i = 0; i < count; i++)
		rc |= add_disk(&search, &disks[i], &uses[i], err);
	rc |= find_all(&search, err);
	free(search.ways);
	return rc;
}
