/* Drives on one link take turns wherever speed is judged, or the link is blamed on them. */
#include <math.h>

#include "base/text.h"
#include "qualify/crew.h"
#include "qualify/folder.h"

static bool is_at_work(const struct member *member)
{
	return member->alive && !member->dismissed;
}

void crew_map_links(struct crew *crew)
{
	unsigned n_sharing[BATCH_MOST_DRIVES] = {0};

	for (size_t i = 0; i < crew->n_members; i++) {
		struct member *member = &crew->members[i];
		const char *link = member->post->shared_link;
		member->link = link[0] ? 0 : i;
		while (!text_equal(crew->members[member->link].post->shared_link, link))
			member->link++;
		n_sharing[member->link] += is_at_work(member);
	}
	for (size_t i = 0; i < crew->n_members; i++)
		crew->members[i].post->n_sharing = n_sharing[crew->members[i].link];
}

static void start_drives(struct crew *crew, size_t jobs)
{
	size_t n_running = 0;

	for (size_t i = 0; i < crew->n_members; i++)
		n_running += crew->members[i].started && crew->members[i].alive;
	for (size_t i = 0; i < crew->n_members && n_running < jobs; i++) {
		struct member *member = &crew->members[i];
		if (!is_at_work(member) || member->started)
			continue;
		n_running++; /* its place is kept, so that drives start in the order given */
		member->started = member_awaits(member, AWAITS_START);
		if (member->started)
			member_answer(member);
	}
}

struct link_state {
	unsigned short n_users[LINK_ALONE + 1];
	bool wanted_alone;
};

/* Short turns go first, but a long pass joins those under way rather than wait days for them. */
static bool may_use(const struct link_state *link, enum link_use use, size_t per_link)
{
	if (use == LINK_ALONE)
		return !link->n_users[LINK_SHARED] && link->n_users[LINK_ALONE] < per_link;
	return link->n_users[LINK_SHARED] || (!link->n_users[LINK_ALONE] && !link->wanted_alone);
}

void crew_schedule(struct crew *crew, size_t jobs, size_t per_link)
{
	struct link_state links[BATCH_MOST_DRIVES] = {0};
	struct member *end = crew->members + crew->n_members;

	start_drives(crew, jobs);
	for (struct member *member = crew->members; member < end; member++) {
		if (!member->alive)
			continue;
		if (member->post->awaits == AWAITS_LINK)
			links[member->link].wanted_alone |= member->post->link_use == LINK_ALONE;
		else
			links[member->link].n_users[member->post->link_use]++;
	}
	for (struct member *member = crew->members; member < end; member++) {
		if (!member_awaits(member, AWAITS_LINK))
			continue;
		enum link_use use = member->post->link_use;
		if (!may_use(&links[member->link], use, per_link))
			continue;
		links[member->link].n_users[use]++;
		member_answer(member);
	}
}

double crew_expected_seconds(const struct crew *crew, size_t jobs, size_t per_link)
{
	double turns_seconds[BATCH_MOST_DRIVES] = {0}, all_seconds = 0, longest = 0;
	const struct member *end = crew->members + crew->n_members;

	for (const struct member *member = crew->members; member < end; member++)
		if (is_at_work(member))
			turns_seconds[member->link] += member->post->alone_seconds / (double)per_link;
	for (const struct member *member = crew->members; member < end; member++) {
		const struct post *post = member->post;
		if (!is_at_work(member))
			continue;
		all_seconds += post->expected_seconds;
		longest = fmax(longest, post->expected_seconds +
		                            fmax(turns_seconds[member->link] - post->alone_seconds, 0));
	}
	return fmax(longest, all_seconds / (double)jobs);
}
