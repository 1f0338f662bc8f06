/* Breakpoints' conditions, in a gdb that may hold several ranks. */
#include "base/file.h"
#include "debug/gdb/private.h"

#include <elf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* gdb logs a heading and then the cause, in any number of pieces, and stops as if the condition
 * held. */
void tn_gdb_on_log(TnGdbBackend *backend, const char *text)
{
    if (strstr(text, "Error in testing") != NULL)
        g_string_assign(backend->condition_error, text);
    else if (backend->condition_error->len > 0)
        g_string_append(backend->condition_error, text);
}

char *tn_gdb_take_condition_error(TnGdbBackend *backend)
{
    g_auto(GStrv) lines = g_strsplit(backend->condition_error->str, "\n", 3);

    g_string_truncate(backend->condition_error, 0);
    return g_strv_length(lines) > 1 ? g_strdup_printf(_("its condition failed: %s"), lines[1])
                                    : NULL;
}

/* C and Fortran have == and + in common, but not "and", "or" or "not equal". */
static char *sum_other_ranks(const TnGdbBackend *backend, const TnBreakpoint *breakpoint)
{
    GString *others = g_string_new(NULL);

    for (guint i = 0; breakpoint->ranks != NULL && i < backend->inferiors->len; i++) {
        const TnInferior *inferior = backend->inferiors->pdata[i];

        if (!tn_ranks_contains(breakpoint->ranks, inferior->rank))
            g_string_append_printf(others, "+($_inferior==%d)", inferior->number);
    }
    return g_string_free(others, FALSE);
}

char *tn_gdb_quote_condition(const TnGdbBackend *backend, const TnBreakpoint *breakpoint)
{
    g_autofree char *others = sum_other_ranks(backend, breakpoint);
    g_autofree char *text = *others != '\0'
        ? g_strdup_printf("0+((%s)==0)%s==0", breakpoint->condition ?: "1", others)
        : g_strdup(breakpoint->condition ?: "");

    return *text != '\0' ? tn_mi_quote(text) : NULL;
}

/* A sum evaluates the user's condition in the other ranks too, where it may fail. "And" does not,
 * and once a breakpoint has landed, gdb says whose word for that it takes. */
static void spare_other_ranks(TnGdbBackend *backend, const TnBreakpoint *breakpoint, int number,
                              TnPlace place)
{
    /* Fortran's parser would take && for two addresses. */
    static const char *const ands[] = {".and.", "&&"};
    g_autofree char *others = sum_other_ranks(backend, breakpoint);

    if (g_strcmp0(tn_path_language(breakpoint->path), "fortran") == 0
        && tn_gdb_has_reserved_name(breakpoint->condition))
        return;
    for (size_t i = 0; *others != '\0' && place.thread > 0 && i < G_N_ELEMENTS(ands); i++) {
        g_autofree char *line = g_strdup_printf("condition %d (0%s==0) %s (%s)", number, others,
                                                ands[i], breakpoint->condition);
        g_autofree char *said = tn_gdb_command(&backend->base, place, line, NULL);

        if (said != NULL)
            return;
    }
}

/* gdb looks a new condition's names up in the current process for all of them, so in the others it
 * fails, or reads another address. It looks them up rightly when a process gains a symbol file, so
 * each is given an empty one. */
void tn_gdb_bind_conditions(TnGdbBackend *backend)
{
    const Elf64_Ehdr empty = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_DYN,
        .e_version = EV_CURRENT,
        .e_ehsize = sizeof empty};
    tn_autofd int file = backend->non_stop ? memfd_create("no-symbols", MFD_CLOEXEC) : -1;

    if (file < 0 || !tn_write_all(file, &empty, sizeof empty, "", NULL))
        return;
    for (guint i = 0; i < backend->inferiors->len; i++) {
        const TnInferior *inferior = backend->inferiors->pdata[i];

        if (inferior->threads->len > 0)
            tn_gdb_send(backend->gdb, NULL, NULL,
                        "-interpreter-exec --thread %d console \"add-symbol-file /proc/%d/fd/%d\"",
                        ((const TnGdbThread *)inferior->threads->pdata[0])->id, (int)getpid(),
                        file);
    }
    tn_gdb_catch_up(backend);
}

void tn_gdb_settle_condition(TnGdbBackend *backend, const TnBreakpoint *breakpoint, int number,
                             TnPlace place)
{
    if (breakpoint->condition == NULL || breakpoint->pending)
        return;
    spare_other_ranks(backend, breakpoint, number, place);
    tn_gdb_bind_conditions(backend);
}
