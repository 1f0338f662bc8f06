#include "binary/symbolize.h"

#include "base/error.h"
#include "binary/unit.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <string.h>

/* libdw keeps the abbreviations of every unit until its handle is closed, so a worker takes a new
 * handle after a few. */
enum {
    UNITS_PER_HANDLE = 16,
    DEEPEST_NESTING = 200
};

/* How much of a unit is walked before the pages behind are given back. */
enum {
    BYTES_PER_RELEASE = 256 << 10
};

/* A unit to read. */
typedef struct {
    Dwarf_Off offset;
    size_t unvisited; /* how many of the addresses it owns are in no function yet */
} UnitTask;

typedef struct {
    const TnElf *elf;
    const TnSymbols *symbols;
    const GArray *addresses;
    TnFunctionVisitor visit;
    void *data;

    const TnElf *debug_file;
    Elf *shared_file; /* what dwz moved out of it, or NULL */
    GMutex opening;   /* libelf is not thread-safe while it sets sections up */

    TnLineSections line_sections;
    GArray *tasks;
    int next_task;
    /* For each address. Several units may describe one copy of an inline function, and several
     * functions one folded body: the first has it. Only the owner touches `visited`. */
    Dwarf_Off *owners;
    bool *visited;
} SymbolizeJob;

/* A libdw handle serves one thread, but handles can share a mapped and decompressed file. */
typedef struct {
    SymbolizeJob *job;
    Dwarf *dwarf;
    Dwarf *shared;
    unsigned units_read;
    Dwarf_Off released_at;
    UnitTask *task;
    TnDwarfUnit unit;
    TnSourceFunction function;
} Worker;

static void close_handles(Worker *worker)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->job->opening);

    g_clear_pointer(&worker->dwarf, dwarf_end);
    g_clear_pointer(&worker->shared, dwarf_end);
    worker->units_read = 0;
}

static void open_handles(Worker *worker)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->job->opening);

    worker->dwarf = dwarf_begin_elf(tn_elf_descriptor(worker->job->debug_file), DWARF_C_READ, NULL);
    if (worker->dwarf != NULL && worker->job->shared_file != NULL) {
        worker->shared = dwarf_begin_elf(worker->job->shared_file, DWARF_C_READ, NULL);
        dwarf_setalt(worker->dwarf, worker->shared);
    }
}

/* Marks the unit's addresses in `part` as visited, and returns how many were not yet. */
static size_t claim_part(const Worker *worker, const TnAddressRange *part)
{
    const SymbolizeJob *job = worker->job;
    guint end = tn_address_search(job->addresses, part->end);
    size_t claimed = 0;

    for (guint i = tn_address_search(job->addresses, part->start); i < end; i++)
        if (job->owners[i] == worker->task->offset && !job->visited[i]) {
            job->visited[i] = true;
            claimed++;
        }
    return claimed;
}

static void visit_if_hit(Worker *worker, Dwarf_Die *die)
{
    GArray *parts = worker->function.parts;
    size_t claimed = 0;

    tn_unit_read_parts(&worker->unit, die, parts);
    for (guint i = 0; i < parts->len; i++)
        claimed += claim_part(worker, &g_array_index(parts, TnAddressRange, i));
    if (claimed == 0)
        return;
    worker->task->unvisited -= claimed;
    tn_unit_read_function(&worker->unit, die, &worker->function);
    worker->job->visit(&worker->function, worker->job->data);
}

static void release_pages_behind(Worker *worker, Dwarf_Die *die)
{
    Dwarf_Off offset = dwarf_dieoffset(die);

    if (offset - worker->released_at < BYTES_PER_RELEASE)
        return;
    tn_elf_release_pages(worker->job->debug_file);
    worker->released_at = offset;
}

static void search(Worker *worker, Dwarf_Die *parent, bool everywhere, unsigned depth)
{
    Dwarf_Die child;

    if (depth > DEEPEST_NESTING || dwarf_child(parent, &child) != 0)
        return;
    do {
        int tag = dwarf_tag(&child);

        release_pages_behind(worker, &child);
        if (tag == DW_TAG_subprogram)
            visit_if_hit(worker, &child);
        if ((everywhere && tag != DW_TAG_inlined_subroutine) || tag == DW_TAG_namespace
            || tag == DW_TAG_module)
            search(worker, &child, everywhere, depth + 1);
    } while (worker->task->unvisited > 0 && dwarf_siblingof(&child, &child) == 0);
}

static void read_unit(Worker *worker)
{
    Dwarf_Die die;

    if (++worker->units_read > UNITS_PER_HANDLE)
        close_handles(worker);
    if (worker->dwarf == NULL)
        open_handles(worker);
    if (dwarf_offdie(worker->dwarf, worker->task->offset, &die) == NULL)
        return;
    tn_unit_open(&worker->unit, &die, &worker->job->line_sections);

    /* Most of a unit is types. Only lambdas, OpenMP bodies and nested functions are in deep. */
    search(worker, &worker->unit.root, false, 0);
    if (worker->task->unvisited > 0)
        search(worker, &worker->unit.root, true, 0);
    tn_unit_close(&worker->unit);
}

static void *work(void *data)
{
    SymbolizeJob *job = data;
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(TnAddressRange));
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(TnInlineFrame));
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(TnSourceSpan));
    Worker worker = {
        .job = job,
        .unit = {.elf = job->elf, .debug_file = job->debug_file, .symbols = job->symbols},
        .function = {.parts = parts, .frames = frames, .spans = spans}};

    for (guint next; (next = (guint)g_atomic_int_add(&job->next_task, 1)) < job->tasks->len;) {
        worker.task = &g_array_index(job->tasks, UnitTask, next);
        read_unit(&worker);
    }
    close_handles(&worker);
    return NULL;
}

static void work_on_every_core(SymbolizeJob *job)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_new();

    for (guint i = 1; i < MIN(g_get_num_processors(), job->tasks->len); i++) {
        GThread *thread = g_thread_try_new("symbolize", work, job, NULL);

        if (thread != NULL)
            g_ptr_array_add(threads, thread);
    }
    work(job);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
}

/* Goes by the unit's own ranges, since Clang writes no .debug_aranges. */
static void plan_unit(SymbolizeJob *job, Dwarf_Die *die)
{
    UnitTask task = {.offset = dwarf_dieoffset(die)};
    Dwarf_Addr base, start, end;

    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        /* Linkers give discarded code the address 0, or 1 where 0 would end a list. */
        guint last = start > 1 ? tn_address_search(job->addresses, end) : 0;

        for (guint i = tn_address_search(job->addresses, start); i < last; i++)
            if (job->owners[i] == 0) {
                job->owners[i] = task.offset;
                task.unvisited++;
            }
    }
    if (task.unvisited > 0)
        g_array_append_val(job->tasks, task);
}

static bool fail_to_read(const TnElf *elf, GError **error)
{
    return tn_fail(error, "%s: cannot read its debug information: %s\nCopy or build it again.",
                   tn_elf_path(elf), dwarf_errmsg(-1));
}

static bool plan(SymbolizeJob *job, Dwarf *dwarf, GError **error)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    int result;

    while ((result = dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL)) == 0)
        if (die.addr != NULL)
            plan_unit(job, &die);
    return result > 0 || fail_to_read(job->elf, error);
}

static bool find_shared_file(SymbolizeJob *job, Dwarf *dwarf, GError **error)
{
    const char *name = NULL;
    const void *wanted = NULL, *found = NULL;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &wanted);

    if (size <= 0)
        return true;
    job->shared_file = dwarf_getelf(dwarf_getalt(dwarf));
    if (job->shared_file != NULL && dwelf_elf_gnu_build_id(job->shared_file, &found) == size
        && memcmp(wanted, found, (size_t)size) == 0)
        return true;
    return tn_fail(error,
                   "%s: dwz moved part of its debug information to %s, which is missing or of "
                   "another build\nInstall the whole debug package of this build.",
                   tn_elf_path(job->elf), name);
}

/* libdw has decompressed it by now. */
static TnCursor section_of(const TnElf *file, const char *suffix)
{
    g_autofree char *name = g_strconcat(".debug_", suffix, NULL);
    g_autofree char *old_name = g_strconcat(".zdebug_", suffix, NULL);
    Elf_Scn *section = tn_elf_section(file, name);
    const Elf_Data *data =
        elf_getdata(section != NULL ? section : tn_elf_section(file, old_name), NULL);

    return data != NULL && data->d_buf != NULL ? tn_cursor(data->d_buf, data->d_size)
                                               : tn_cursor("", 0);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dwarf, dwarf_end)

bool tn_symbolize(TnElf *elf, const TnSymbols *symbols, const GArray *addresses,
                  TnFunctionVisitor visit, void *data, GError **error)
{
    const TnElf *debug_file = tn_elf_debug_file(elf);

    for (guint i = 1; i < addresses->len; i++)
        g_assert(g_array_index(addresses, uint64_t, i - 1)
                 <= g_array_index(addresses, uint64_t, i));
    if (debug_file == NULL)
        return tn_fail(error,
                       "%s has no debug information\n"
                       "Build it with -g and do not strip it, or install its debug package.",
                       tn_elf_path(elf));
    g_autoptr(Dwarf) dwarf = dwarf_begin_elf(tn_elf_descriptor(debug_file), DWARF_C_READ, NULL);
    if (dwarf == NULL)
        return fail_to_read(elf, error);

    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(UnitTask));
    g_autofree Dwarf_Off *owners = g_new0(Dwarf_Off, addresses->len);
    g_autofree bool *visited = g_new0(bool, addresses->len);
    SymbolizeJob job = {.elf = elf,
                        .symbols = symbols,
                        .addresses = addresses,
                        .visit = visit,
                        .data = data,
                        .debug_file = debug_file,
                        .line_sections = {section_of(debug_file, "line"),
                                          section_of(debug_file, "line_str"),
                                          section_of(debug_file, "str")},
                        .tasks = tasks,
                        .owners = owners,
                        .visited = visited};

    if (!find_shared_file(&job, dwarf, error) || !plan(&job, dwarf, error))
        return false;
    tn_elf_release_pages(debug_file);
    g_mutex_init(&job.opening);
    work_on_every_core(&job);
    g_mutex_clear(&job.opening);
    return true;
}
