#include "fdo/stacks/names.h"

#include "fdo/stacks/activity.h"

typedef struct {
    uint64_t address;
    GArray *places; /* of TnNamedPlace */
} NamedAddress;

/* The sites of one binary, by address. */
typedef struct {
    const TnEvidence *evidence; /* NULL if it can't be read */
    GArray *sites;
    GMutex lock;
} Sites;

struct TnNames {
    const TnStackSet *set;
    Sites *binaries;
    guint count;
};

static uint64_t address_of(const Sites *sites, uint64_t offset)
{
    uint64_t address = 0;

    return sites->evidence != NULL
            && tn_elf_offset_to_address(sites->evidence->elf, offset, &address)
        ? address
        : 0;
}

static const char *display_name(const char *symbol)
{
    g_autofree char *name = tn_symbol_display_name(symbol);

    return g_intern_string(name);
}

/* glibc's debug information has "__GI___libc_malloc" where its symbols have "malloc". */
static const char *name_of(const TnInlineFrame *frame, const TnSymbol *symbol)
{
    if (strstr(frame->name, "_MOD_") != NULL || g_str_has_prefix(frame->name, "_QM"))
        return display_name(frame->name);
    if (symbol != NULL
        && (strstr(symbol->name, "_MOD_") != NULL || g_str_has_prefix(frame->name, "__GI_")
            || (frame->name[0] == '_' && symbol->name[0] != '_')))
        return display_name(symbol->name);
    return frame->plain_name ?: display_name(frame->name);
}

static GArray *places_of(const TnSourceFunction *function, const TnSourceSpan *span,
                         const TnSymbol *symbol)
{
    GArray *places = g_array_new(false, false, sizeof(TnNamedPlace));
    const char *file = span->file;
    uint32_t line = span->location.line;

    for (uint32_t index = span->frame;;) {
        const TnInlineFrame *frame = &g_array_index(function->frames, TnInlineFrame, index);
        TnNamedPlace place = {name_of(frame, index == 0 ? symbol : NULL), frame->name,
                              line != 0 ? tn_source_path(function, file) : NULL, line};

        if (index == 0 && symbol != NULL)
            place.symbol = tn_symbol_origin(symbol->name);
        /* So that no sample is lost, code of no line counts on the declaration. */
        if (index == 0 && line == 0 && frame->declaration_line != 0)
            place =
                (TnNamedPlace){place.name, place.symbol, tn_source_path(function, function->file),
                               frame->declaration_line};
        g_array_prepend_val(places, place);
        if (index == 0)
            return places;
        file = frame->call_file;
        line = frame->call_site.line;
        index = frame->caller;
    }
}

static void name_function(const TnSourceFunction *function, void *data)
{
    Sites *sites = data;
    /* Folded bodies may give one address to two functions. */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sites->lock);

    for (guint i = 0; i < function->spans->len; i++) {
        const TnSourceSpan *span = &g_array_index(function->spans, TnSourceSpan, i);
        guint end = tn_address_search(sites->sites, span->end);

        for (guint j = tn_address_search(sites->sites, span->start); j < end; j++) {
            NamedAddress *site = &g_array_index(sites->sites, NamedAddress, j);

            if (site->places == NULL)
                site->places = places_of(function, span,
                                         tn_symbols_at(sites->evidence->symbols, site->address));
        }
    }
}

static GArray *places_by_symbol(const TnEvidence *evidence, uint64_t address)
{
    const TnSymbol *symbol = evidence != NULL ? tn_symbols_at(evidence->symbols, address) : NULL;
    GArray *places = g_array_new(false, false, sizeof(TnNamedPlace));
    TnNamedPlace place = {0};

    if (symbol != NULL)
        place = (TnNamedPlace){display_name(symbol->name), tn_symbol_origin(symbol->name)};
    else if (evidence != NULL
             && (tn_elf_section_holds(evidence->elf, ".plt", address)
                 || tn_elf_section_holds(evidence->elf, ".plt.sec", address)))
        place.name = g_intern_static_string("[PLT]");
    return g_array_append_val(places, place);
}

static void name_sites(Sites *sites)
{
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
    NamedAddress *all = (void *)sites->sites->data;

    tn_address_sort(sites->sites);
    for (guint i = 0; i < sites->sites->len; i++) {
        if (addresses->len > 0 && all[i].address == all[addresses->len - 1].address)
            continue;
        all[addresses->len] = all[i];
        g_array_append_val(addresses, all[i].address);
    }
    g_array_set_size(sites->sites, addresses->len);
    /* Without debug information, symbols serve. */
    if (sites->evidence != NULL && addresses->len > 0)
        tn_symbolize(sites->evidence->elf, sites->evidence->symbols, addresses, name_function,
                     sites, NULL);
    for (guint i = 0; i < sites->sites->len; i++)
        all[i].places = all[i].places ?: places_by_symbol(sites->evidence, all[i].address);
}

const GArray *tn_names_at(const TnNames *names, const TnRecordedFrame *frame)
{
    const Sites *sites = &names->binaries[frame->binary];
    guint index = tn_address_search(sites->sites, address_of(sites, frame->offset));

    return g_array_index(sites->sites, NamedAddress, index).places;
}

static bool is_body(const TnNamedPlace *place)
{
    return place->symbol != NULL && tn_symbol_routine(place->symbol) != NULL;
}

/* The nearest caller of a frame that is in the same binary, and no body itself. */
static const TnNamedPlace *find_caller(const TnNames *names, const TnRecordedFrame *frame)
{
    for (uint32_t at = frame->caller; at != TN_NO_FRAME;) {
        const TnRecordedFrame *caller = tn_stack_set_at(names->set, at);
        const GArray *places = caller->binary == frame->binary ? tn_names_at(names, caller) : NULL;

        for (guint i = places != NULL ? places->len : 0; i-- > 0;)
            if (!is_body(&g_array_index(places, TnNamedPlace, i)))
                return &g_array_index(places, TnNamedPlace, i);
        at = caller->caller;
    }
    return NULL;
}

/* From the symbol of each function to its name. Clang before 17 numbers bodies and does not say
 * whose they are, but the first thread of a team gets to one through its routine. */
static GHashTable *list_routines(const TnNames *names)
{
    GHashTable *routines = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < names->set->frames->len; i++) {
        const TnRecordedFrame *frame = tn_stack_set_at(names->set, i);
        const GArray *places = frame->binary < TN_LABELLED ? tn_names_at(names, frame) : NULL;

        for (guint j = 0; places != NULL && j < places->len; j++) {
            const TnNamedPlace *place = &g_array_index(places, TnNamedPlace, j);
            const TnNamedPlace *named = is_body(place) ? find_caller(names, frame) : place;

            if (named != NULL && named->name != NULL)
                g_hash_table_insert(routines, (void *)place->symbol, (void *)named->name);
        }
    }
    return routines;
}

static void name_body(TnNamedPlace *place, GHashTable *routines)
{
    const char *routine = tn_symbol_routine(place->symbol);

    place->name = *routine != '\0' ? g_hash_table_lookup(routines, routine) ?: display_name(routine)
                                   : g_hash_table_lookup(routines, place->symbol) ?: place->name;
}

static void use_source_names(TnNames *names)
{
    g_autoptr(GHashTable) routines = list_routines(names);

    for (const Sites *sites = names->binaries; sites < names->binaries + names->count; sites++) {
        for (guint i = 0; i < sites->sites->len; i++) {
            GArray *places = g_array_index(sites->sites, NamedAddress, i).places;

            /* Clang's bodies have a wrapper, whose one line is the pragma. */
            if (places->len > 1 && is_body(&g_array_index(places, TnNamedPlace, 0))
                && is_body(&g_array_index(places, TnNamedPlace, 1)))
                g_array_remove_index(places, 0);
            for (guint j = 0; j < places->len; j++) {
                TnNamedPlace *place = &g_array_index(places, TnNamedPlace, j);

                if (is_body(place))
                    name_body(place, routines);
                else if (place->name != NULL)
                    place->name =
                        tn_mpi_call(tn_elf_path(sites->evidence->elf), place->name) ?: place->name;
            }
        }
    }
}

TnNames *tn_names_new(const TnOverview *overview)
{
    const TnSamples *samples = overview->samples;
    TnNames *names = g_new(TnNames, 1);

    *names =
        (TnNames){samples->stacks, g_new0(Sites, samples->binaries->len), samples->binaries->len};
    for (guint i = 0; i < names->count; i++) {
        Sites *sites = &names->binaries[i];

        sites->evidence = g_hash_table_lookup(overview->evidence, samples->binaries->pdata[i]);
        sites->sites = g_array_new(false, false, sizeof(NamedAddress));
        g_mutex_init(&sites->lock);
    }
    for (guint i = 0; i < names->set->frames->len; i++) {
        const TnRecordedFrame *frame = tn_stack_set_at(names->set, i);
        Sites *sites = frame->binary < TN_LABELLED ? &names->binaries[frame->binary] : NULL;

        if (sites != NULL)
            g_array_append_val(sites->sites, (NamedAddress){address_of(sites, frame->offset)});
    }
    for (guint i = 0; i < names->count; i++)
        name_sites(&names->binaries[i]);
    use_source_names(names);
    return names;
}

void tn_names_free(TnNames *names)
{
    for (Sites *sites = names->binaries; sites < names->binaries + names->count; sites++) {
        for (guint i = 0; i < sites->sites->len; i++)
            g_array_unref(g_array_index(sites->sites, NamedAddress, i).places);
        g_array_unref(sites->sites);
        g_mutex_clear(&sites->lock);
    }
    g_free(names->binaries);
    g_free(names);
}
