/* Memory and disassembly. An address names no rank, so it is of the first stopped one in focus,
 * unless a frameId, which is our own addition, says otherwise. */
#include "debug/dap/private.h"

enum {
    BYTES_MAX = 1 << 20,
    INSTRUCTIONS_MAX = 4096,
    LONGEST_INSTRUCTION = 16
};

static guint64 address_of(const json_t *arguments)
{
    return g_ascii_strtoull(tn_dap_text(arguments, "memoryReference"), NULL, 0)
        + (guint64)tn_dap_number(arguments, "offset");
}

json_t *tn_dap_read_memory(TnDap *dap, const json_t *arguments, GError **error)
{
    g_autoptr(json_t) address = tn_dap_describe_address(address_of(arguments));
    int count = CLAMP(tn_dap_number(arguments, "count"), 0, BYTES_MAX);
    TnPlace place = {0};

    if (!tn_dap_find_frame(dap, arguments, &place, error))
        return NULL;

    g_autoptr(GByteArray) bytes = TN_ASK(dap->console.session, read_memory, place,
                                         json_string_value(address), (size_t)count, NULL);
    guint length = bytes != NULL ? bytes->len : 0;
    g_autofree char *data = length > 0 ? g_base64_encode(bytes->data, length) : g_strdup("");

    return json_pack("{sO ss si}", "address", address, "data", data, "unreadableBytes",
                     count - (int)length);
}

static GPtrArray *disassemble(TnDap *dap, TnPlace place, guint64 start, guint64 end)
{
    GPtrArray *instructions =
        start < end ? TN_ASK(dap->console.session, disassemble, place, start, end, NULL) : NULL;

    return instructions != NULL ? instructions : g_ptr_array_new();
}

/* The client counts on getting as many as it asked for, so what can't be read is marked. */
static json_t *describe_instruction(const GPtrArray *instructions, int index, guint64 nearby)
{
    const TnDisassembled *instruction =
        index >= 0 && index < (int)instructions->len ? instructions->pdata[index] : NULL;

    if (instruction == NULL)
        return json_pack("{so ss ss}", "address", tn_dap_describe_address(nearby), "instruction",
                         "??", "presentationHint", "invalid");

    json_t *description = json_pack(
        "{so so so}", "address", tn_dap_describe_address(instruction->address), "instruction",
        tn_json_text(instruction->text), "instructionBytes", tn_json_text(instruction->bytes));

    if (instruction->function != NULL)
        json_object_set_new(description, "symbol", tn_json_text(instruction->function));
    return description;
}

json_t *tn_dap_disassemble(TnDap *dap, const json_t *arguments, GError **error)
{
    guint64 address = address_of(arguments);
    int first = tn_dap_number(arguments, "instructionOffset");
    int end = first + tn_dap_number(arguments, "instructionCount");
    TnPlace place = {0};

    if (first < -INSTRUCTIONS_MAX || end > INSTRUCTIONS_MAX) {
        tn_fail(error, "at most %d instructions either side of an address are shown",
                INSTRUCTIONS_MAX);
        return NULL;
    }
    if (!tn_dap_find_frame(dap, arguments, &place, error))
        return NULL;

    /* Decoding that starts inside an instruction soon falls into step. */
    g_autoptr(GPtrArray) before =
        disassemble(dap, place, address - (guint64)MAX(0, -first) * LONGEST_INSTRUCTION, address);
    g_autoptr(GPtrArray) after =
        disassemble(dap, place, address, address + (guint64)MAX(0, end) * LONGEST_INSTRUCTION);
    json_t *list = json_array();

    for (int i = first; i < end; i++)
        json_array_append_new(
            list,
            describe_instruction(i < 0 ? before : after, i < 0 ? (int)before->len + i : i,
                                 address + (guint64)((gint64)i * LONGEST_INSTRUCTION)));
    return json_pack("{so}", "instructions", list);
}
