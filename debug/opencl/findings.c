/* Oclgrind's messages as findings in the source's own terms. Those that are reworded begin
 *
 *     Invalid write of size 4 at global memory address 0x2000000000100
 *     Read-write data race at local memory address 0x1000000000004
 *
 * and a race goes on with this, for each of its two parties:
 *
 *     First entity:  Global(1,0,0) Local(1,0,0) Group(0,0,0)
 *       store float %0, float addrspace(3)* %arrayidx, align 4, !dbg !40
 *     At line 9 (column 15) of input.cl: */
#include "debug/opencl/private.h"
#include "debug/stacks.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    char *who;
    bool writes;
    char *path;
    int line, column;
} Party;

/* The block that an address is nearest to. */
typedef struct {
    const char *name;
    TnClValue value;
    guint64 distance;
} Nearest;

/* The groups of the first match from 1 on, or NULL. */
static char **match(const char *pattern, const char *text)
{
    char **parts = g_regex_split_simple(pattern, text, G_REGEX_RAW, 0);

    if (g_strv_length(parts) > 1)
        return parts;
    g_strfreev(parts);
    return NULL;
}

static TnClSpace space_named(const char *name)
{
    return strcmp(name, "private") == 0 ? TN_CL_PRIVATE
        : strcmp(name, "local") == 0    ? TN_CL_LOCAL
                                        : TN_CL_GLOBAL;
}

static void consider(const char *name, TnClValue value, TnClSpace space, guint64 address,
                     Nearest *nearest)
{
    guint64 end = value.bits + value.type->size;
    guint64 distance = address < value.bits ? value.bits - address
        : address >= end                    ? address - end + 1
                                            : 0;

    if ((value.space == TN_CL_CONSTANT ? TN_CL_GLOBAL : value.space) == space
        && value.type->size > 0 && distance < nearest->distance)
        *nearest = (Nearest){name, value, distance};
}

static void consider_private(TnClBackend *backend, guint64 item, guint64 address, Nearest *nearest)
{
    TnClPosition position = tn_cl_position(backend, item);

    for (guint32 depth = 0; depth < position.depth; depth++) {
        TnClView view = tn_cl_view(backend, backend->running, item, position.frames[depth]);
        g_autoptr(GPtrArray) visible =
            tn_cl_module_visible(backend->running->program->module, view.instruction);

        for (guint i = 0; i < visible->len; i++) {
            const TnClVariable *variable = visible->pdata[i];
            TnClValue value;

            if (tn_cl_view_variable(&view, variable, &value))
                consider(variable->name, value, TN_CL_PRIVATE, address, nearest);
        }
    }
}

/* Oclgrind keeps a block's number in the upper 32 bits of a private address, and the upper 16 of
 * any other. So an index that is out of bounds still lands nearest to its own array. */
static Nearest find_nearest(TnClBackend *backend, guint64 item, TnClSpace space, guint64 address)
{
    const GArray *blocks = backend->running->blocks;
    Nearest nearest = {.distance = (guint64)1 << (space == TN_CL_PRIVATE ? 31 : 47)};

    for (guint i = 0; i < blocks->len; i++)
        consider(g_array_index(blocks, TnClBlock, i).name,
                 g_array_index(blocks, TnClBlock, i).value, space, address, &nearest);
    if (space == TN_CL_PRIVATE && item != TN_CL_NO_ITEM)
        consider_private(backend, item, address, &nearest);
    return nearest;
}

static char *name_address(const Nearest *nearest, guint64 address)
{
    if (nearest->name == NULL)
        return g_strdup_printf(_("address 0x%jx"), (uintmax_t)address);
    if (nearest->value.type->kind != TN_CL_ARRAY)
        return g_strdup_printf(nearest->distance > 0 ? _("beyond %s") : "%s", nearest->name);

    gint64 offset = (gint64)(address - nearest->value.bits);
    gint64 size = (gint64)nearest->value.type->element->size;

    return g_strdup_printf("%s[%" G_GINT64_FORMAT "]", nearest->name,
                           (offset < 0 ? offset - size + 1 : offset) / size);
}

static char *name_culprit(const TnClBackend *backend, const TnClLog *log)
{
    return log->item != TN_CL_NO_ITEM ? tn_cl_item_name(backend->running, log->item)
                                      : g_strdup(_("a work-group"));
}

/* PARTS are the direction, the size, the space and the address. */
static void explain_access(TnClBackend *backend, const TnClLog *log, char **parts,
                           TnFinding *finding)
{
    guint64 address = g_ascii_strtoull(parts[4], NULL, 16);
    Nearest nearest = find_nearest(backend, log->item, space_named(parts[3]), address);
    g_autofree char *where = name_address(&nearest, address);
    g_autofree char *who = name_culprit(backend, log);
    g_autofree char *size = nearest.name != NULL
        ? g_strdup_printf(_(", but %s is %s"), nearest.name, nearest.value.type->name)
        : g_strdup("");

    finding->kind = g_strconcat("invalid-", parts[1], NULL);
    finding->message = g_strdup_printf(
        strcmp(parts[1], "read") == 0 ? _("out of bounds: %s reads %s bytes of %s memory at %s%s")
                                      : _("out of bounds: %s writes %s bytes of %s memory at %s%s"),
        who, parts[2], parts[3], where, size);
}

static void read_place(TnClBackend *backend, const char *text, Party *party)
{
    g_auto(GStrv) parts = match("At line (\\d+) \\(column (\\d+)\\) of (.*):\n", text);

    if (parts == NULL)
        return;
    party->line = (int)g_ascii_strtoll(parts[1], NULL, 10);
    party->column = (int)g_ascii_strtoll(parts[2], NULL, 10);
    party->path = strcmp(parts[3], TN_CL_INPUT) == 0
        ? g_strdup(tn_cl_source_locate(backend->running->program->source, &party->line))
        : g_canonicalize_filename(parts[3], backend->folder);
}

static Party read_party(TnClBackend *backend, const char *text, const char *label)
{
    const char *start = strstr(text, label) ?: text;
    g_auto(GStrv) parts = match("entity: +(Global|Group)(\\S*).*\n\\s*(store )?", start);
    Party party = {0};

    party.who = parts == NULL
        ? g_strdup(_("another"))
        : g_strdup_printf(strcmp(parts[1], "Global") == 0 ? _("work-item %s") : _("work-group %s"),
                          parts[2]);
    party.writes = parts != NULL && g_strcmp0(parts[3], "store ") == 0;
    read_place(backend, start, &party);
    return party;
}

static char *describe_other(const Party *other)
{
    g_auto(GStrv) source = tn_frame_source(&(TnFrame){.path = other->path}, other->line, 1);

    return source != NULL
        ? g_strdup_printf(_("The other access:\n  %5d  %s"), other->line, source[0])
        : NULL;
}

/* PARTS are the kind, the space and the address. The finding is at the write. */
static void explain_race(TnClBackend *backend, const char *text, char **parts, TnFinding *finding)
{
    Party both[] = {read_party(backend, text, "First entity"),
                    read_party(backend, text, "Second entity")};
    bool swapped = both[0].writes != both[1].writes ? both[1].writes : both[1].line < both[0].line;
    const Party *own = &both[swapped];
    const Party *other = &both[!swapped];
    guint64 address = g_ascii_strtoull(parts[3], NULL, 16);
    Nearest nearest = find_nearest(backend, TN_CL_NO_ITEM, space_named(parts[2]), address);
    g_autofree char *where = name_address(&nearest, address);
    g_autofree char *file = g_path_get_basename(other->path ?: "??");

    *finding = (TnFinding){
        .kind = g_strdup("race"),
        .message = g_strdup_printf(
            *parts[1] == 'R' ? _("read-write race on %s in %s memory: %s here, and %s at %s:%d")
                             : _("write-write race on %s in %s memory: %s here, and %s at %s:%d"),
            where, parts[2], own->who, other->who, file, other->line),
        .path = g_strdup(own->path),
        .line = own->line,
        .column = own->column,
        .detail = other->line != own->line ? describe_other(other) : NULL,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        g_free(both[i].who);
        g_free(both[i].path);
    }
}

static void explain_other(TnClBackend *backend, const TnClLog *log, const char *text,
                          TnFinding *finding)
{
    static const char *const kinds[][2] = {
        {"Index (", "invalid-index"},
        {"Work-group divergence", "divergence"},
        {"Invalid ", "invalid-access"},
        {"Uninitialized", "uninitialized"},
        {"Controlflow", "uninitialized"},
        {"OCLGRIND FATAL", "unsupported"},
        {"", "other"},
    };
    g_auto(GStrv) lines = g_strsplit(text, "\n", 3);
    g_auto(GStrv) count = match("(Only \\d+ out of .*)", text);
    g_autofree char *who = name_culprit(backend, log);
    bool is_fatal = g_str_has_prefix(text, "OCLGRIND FATAL") && lines[1] != NULL;
    size_t kind = 0;

    while (!g_str_has_prefix(text, kinds[kind][0]))
        kind++;
    finding->kind = g_strdup(kinds[kind][1]);
    finding->message = g_strdup_printf(is_fatal ? _("Oclgrind gave the kernel up: %s, in %s")
                                                : C_("a fault and its work-item", "%s, in %s"),
                                       lines[is_fatal] ?: "", who);
    finding->detail = count != NULL ? g_strdup(count[1]) : NULL;
}

TnFinding *tn_cl_read_finding(TnClBackend *backend, const TnClLog *log, const char *text)
{
    TnClKernel *running = backend->running;

    /* One access past an array of known size is reported twice. */
    if (g_str_has_prefix(text, "Index (") && log->item == running->last_logged.item
        && log->instruction == running->last_logged.instruction)
        return NULL;

    g_auto(GStrv) access =
        match("^Invalid (read|write) of size (\\d+) at (\\w+) memory address 0x(\\w+)", text);
    g_auto(GStrv) race = match("^(\\w+-write) data race at (\\w+) memory address 0x(\\w+)", text);
    TnFinding *finding = g_new0(TnFinding, 1);

    if (race != NULL)
        explain_race(backend, text, race, finding);
    else if (access != NULL)
        explain_access(backend, log, access, finding);
    else
        explain_other(backend, log, text, finding);
    if (race == NULL && log->instruction != TN_CL_NONE) {
        finding->path = g_strdup(tn_cl_locate(running->program, log->instruction, &finding->line));
        finding->column = tn_cl_spot(running->program->module, log->instruction)->column;
    }
    finding->is_warning = !log->is_error;
    finding->kernel = g_strdup(running->kernel->name);
    return finding;
}
