/* What the parts of the dump back end share. */
#pragma once

#include "transport/replies.h"
#include "transport/transport.h"

enum { DUMP_BAD_OPCODE = 0x20, DUMP_BAD_FIELD = 0x24 };

/* Hands over as much of the bytes as the command has room for. */
void dump_deliver(struct command *command, const void *bytes, size_t length);
/* ILLEGAL REQUEST with this additional sense code. */
void dump_reject(struct command *command, uint8_t asc);
/* Answers ATA PASS-THROUGH. An SCT command leaves its trace in the saved status page. */
void dump_answer_ata(struct replies *replies, struct command *command);
/* Adds the replies that a translation layer would build from the saved ATA pages. */
MUST_CHECK int dump_translate(struct replies *replies, struct error *err);
