#include "fdo/sample/spe.h"

enum {
    LONGEST_PACKET = 10
};

typedef enum {
    PACKET_BAD,
    PACKET_IGNORED,
    PACKET_END,
    PACKET_TIMESTAMP,
    PACKET_ADDRESS,
    PACKET_CONTEXT,
    PACKET_OPERATION,
    PACKET_EVENTS,
} PacketKind;

enum {
    ADDRESS_INSTRUCTION = 0,
    ADDRESS_TARGET = 1,
    OPERATION_BRANCH = 2
};
enum {
    EVENT_RETIRED = 1 << 1,
    EVENT_NOT_TAKEN = 1 << 6
};

typedef struct {
    PacketKind kind;
    unsigned index;
    uint64_t payload;
} SpePacket;

typedef struct {
    TnSpeRecord record;
    bool has_ip, is_branch, not_taken, bad;
} PartialSpeRecord;

static PacketKind kind_of(uint8_t header)
{
    if (header == 0x71)
        return PACKET_TIMESTAMP;
    if ((header & 0xf8) == 0xb0)
        return PACKET_ADDRESS;
    if ((header & 0xfc) == 0x64)
        return PACKET_CONTEXT;
    if ((header & 0xfc) == 0x48)
        return PACKET_OPERATION;
    return (header & 0xcf) == 0x42 ? PACKET_EVENTS : PACKET_IGNORED;
}

/* A packet that a later architecture adds still gives its size, and is stepped over. */
static SpePacket parse_packet(TnCursor *bytes)
{
    uint8_t header = tn_cursor_u8(bytes);
    unsigned high_index = 0;

    if (header <= 1)
        return (SpePacket){.kind = header == 0 ? PACKET_IGNORED : PACKET_END};
    if ((header & 0xfc) == 0x20) {
        high_index = (header & 3U) << 3;
        header = tn_cursor_u8(bytes);
        if (header == 0 && !bytes->overrun)
            return (SpePacket){.kind = PACKET_IGNORED};
    }
    if (header < 0x40)
        return (SpePacket){.kind = PACKET_BAD};

    PacketKind kind = kind_of(header);
    uint64_t payload = tn_cursor_unsigned(bytes, 1U << (header >> 4 & 3));

    return (SpePacket){bytes->overrun ? PACKET_BAD : kind,
                       high_index | (header & (kind == PACKET_ADDRESS ? 7U : 3U)), payload};
}

/* The top byte holds the exception level. The kernel's addresses have all ones there. */
static uint64_t code_address(uint64_t payload)
{
    uint64_t top = UINT64_C(0xff) << 56;

    return (payload >> 61 & 3) == 0 ? payload & ~top : payload | top;
}

static void apply(PartialSpeRecord *draft, const SpePacket *packet)
{
    if (packet->kind == PACKET_ADDRESS && packet->index == ADDRESS_INSTRUCTION) {
        draft->record.ip = code_address(packet->payload);
        draft->has_ip = true;
    } else if (packet->kind == PACKET_ADDRESS && packet->index == ADDRESS_TARGET) {
        draft->record.target = code_address(packet->payload);
    } else if (packet->kind == PACKET_TIMESTAMP) {
        draft->record.timestamp = packet->payload;
    } else if (packet->kind == PACKET_CONTEXT) {
        draft->record.context = (uint32_t)packet->payload;
    } else if (packet->kind == PACKET_OPERATION) {
        draft->is_branch = packet->index == OPERATION_BRANCH;
    } else if (packet->kind == PACKET_EVENTS) {
        draft->record.retired = (packet->payload & EVENT_RETIRED) != 0;
        draft->not_taken = (packet->payload & EVENT_NOT_TAKEN) != 0;
    } else if (packet->kind == PACKET_BAD) {
        draft->bad = true;
    }
}

static bool next_packet(TnSpeDecoder *decoder, SpePacket *packet)
{
    size_t wanted = MIN(LONGEST_PACKET, decoder->size - decoder->done);
    TnCursor bytes = tn_input_peek(decoder->input, wanted);
    size_t available = tn_cursor_left(&bytes);

    *packet = parse_packet(&bytes);
    if (available == 0 || (bytes.overrun && available < wanted))
        return false;
    tn_input_read(decoder->input, available - tn_cursor_left(&bytes));
    decoder->done += available - tn_cursor_left(&bytes);
    decoder->bad_packets += packet->kind == PACKET_BAD;
    return true;
}

bool tn_spe_next(TnSpeDecoder *decoder, TnSpeRecord *record)
{
    static const PartialSpeRecord blank = {.record = {.context = UINT32_MAX, .retired = true}};
    PartialSpeRecord draft = blank;
    SpePacket packet;

    while (next_packet(decoder, &packet)) {
        apply(&draft, &packet);
        if (packet.kind != PACKET_END && packet.kind != PACKET_TIMESTAMP)
            continue;
        if (draft.has_ip && !draft.bad) {
            *record = draft.record;
            if (!draft.is_branch || draft.not_taken)
                record->target = 0;
            return true;
        }
        draft = blank;
    }
    return false;
}
