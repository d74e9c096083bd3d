#include "sabotage.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "proto/sat.h"

enum { BLOCK_BYTES = 512, SET_FEATURES = 0xef, WRITE_CACHE_OFF = 0x82, BLOCKS_LEAKED = 8 };

static void send(struct transport *transport, struct command command)
{
	transport->ops->submit(transport, &command);
	transport->ops->reap(transport);
}

void sabotage(struct transport *transport)
{
	static void *volatile lost;
	const char *how = getenv("SABOTAGE");

	if (text_equal(how, "crash"))
		raise(SIGSEGV);
	while (text_equal(how, "hang"))
		pause();
	/* Several, since a stale pointer on the stack may hide one from ASan. */
	for (int i = 0; text_equal(how, "memory") && i < BLOCKS_LEAKED; i++)
		lost = malloc(BLOCK_BYTES);
	(void)lost;
	if (text_equal(how, "descriptor") && open("/dev/null", O_RDONLY) < 0)
		abort();
	if (text_equal(how, "write"))
		send(transport, (struct command){cdb_write16(0, 1, false), DATA_OUT, BLOCK_BYTES,
		                                 .payload = {PAYLOAD_ZERO, .block_bytes = BLOCK_BYTES}});
	if (text_equal(how, "setting"))
		send(transport, (struct command){sat_wrap16(&(struct ata_request){
		                    SET_FEATURES, WRITE_CACHE_OFF, .protocol = ATA_NON_DATA})});
}
