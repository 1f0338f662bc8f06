#include "fdo/propose/combination.h"

#include "installer/system.h"

TnToolset *tn_toolset_new(TnArtefacts *artefacts, GError **error)
{
    TnTunings *tunings = tn_tunings_load(artefacts->subject, error);
    TnToolset *toolset = tunings != NULL ? g_new(TnToolset, 1) : NULL;

    if (toolset != NULL)
        *toolset = (TnToolset){NULL, artefacts, tunings};
    return toolset;
}

void tn_toolset_free(TnToolset *toolset)
{
    if (toolset->name != NULL)
        tn_artefacts_free(toolset->artefacts);
    g_clear_pointer(&toolset->tunings, tn_tunings_free);
    g_free(toolset->subject.toolchain);
    g_free(toolset->name);
    g_free(toolset);
}

/* NULL if it can't build the project, or would add nothing. */
static const TnCompiler *usable_compiler(const TnToolchain *toolchain, const TnSubject *subject)
{
    const TnCompiler *own = subject->compilers[0];
    const TnCompiler *other = toolchain->cc != NULL ? tn_compiler_probe(toolchain->cc, NULL) : NULL;

    if (other == NULL || other->family == TN_COMPILER_OTHER
        || strncmp(other->target, own->target, strcspn(own->target, "-")) != 0
        || (subject->has_cxx && toolchain->cxx == NULL)
        || (subject->has_fortran && toolchain->fc == NULL))
        return NULL;
    if (toolchain->installed)
        return g_str_has_prefix(own->path, toolchain->root) ? NULL : other;
    return other->family != own->family || other->major > own->major ? other : NULL;
}

static TnToolset *other_toolset(TnArtefacts *own, const TnToolchain *toolchain,
                                const TnCompiler *compiler)
{
    TnToolset *toolset = g_new(TnToolset, 1);

    *toolset = (TnToolset){g_strdup(toolchain->name), .subject = *own->subject};
    toolset->subject.toolchain = tn_toolchain_spec(toolchain);
    toolset->subject.compilers[0] = compiler;
    toolset->subject.compilers[1] = NULL;
    toolset->artefacts = tn_artefacts_share(own, &toolset->subject);
    toolset->tunings = tn_tunings_load(&toolset->subject, NULL);
    return toolset;
}

static GPtrArray *list_toolchains(void)
{
    g_autoptr(GPtrArray) installed = tn_store_list(NULL);
    GPtrArray *toolchains = tn_system_list();

    for (guint i = 0; i < installed->len; i++)
        g_ptr_array_add(toolchains, tn_toolchain_from_store(installed->pdata[i]));
    return toolchains;
}

static bool is_outdone(const GPtrArray *toolchains, guint index, const TnSubject *subject)
{
    const TnToolchain *one = toolchains->pdata[index];
    const TnCompiler *compiler = usable_compiler(one, subject);

    for (guint i = 0; i < toolchains->len; i++) {
        const TnToolchain *other = toolchains->pdata[i];
        const TnCompiler *rival = usable_compiler(other, subject);

        if (rival != NULL && other->installed == one->installed
            && (one->installed ? g_str_equal(one->name, other->name)
                               : rival->family == compiler->family)
            && (rival->major > compiler->major || (rival->major == compiler->major && i < index)))
            return true;
    }
    return false;
}

GPtrArray *tn_toolsets_find_others(TnArtefacts *artefacts)
{
    const TnSubject *subject = artefacts->subject;
    GPtrArray *toolsets = g_ptr_array_new_with_free_func((GDestroyNotify)tn_toolset_free);

    if (subject->jvm != NULL || tn_lab_host(subject->lab) != NULL)
        return toolsets;

    g_autoptr(GPtrArray) toolchains = list_toolchains();
    for (guint i = 0; i < toolchains->len; i++) {
        const TnCompiler *compiler = usable_compiler(toolchains->pdata[i], subject);

        if (compiler == NULL || is_outdone(toolchains, i, subject))
            continue;

        TnToolset *toolset = other_toolset(artefacts, toolchains->pdata[i], compiler);
        if (toolset->tunings != NULL)
            g_ptr_array_add(toolsets, toolset);
        else
            tn_toolset_free(toolset);
    }
    return toolsets;
}
