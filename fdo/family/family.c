#include "fdo/family/family.h"

const TnFamily *tn_family_of(const TnCompiler *compiler)
{
    return compiler->family == TN_COMPILER_GCC ? &tn_family_gcc : &tn_family_clang;
}

void tn_add_flag(TnVariant *variant, const TnCompiler *compiler, const char *flag)
{
    tn_variant_add(variant, tn_family_of(compiler)->flags, TN_FLAGS_COMPILE, flag, NULL);
    tn_variant_add(variant, tn_family_of(compiler)->flags, TN_FLAGS_LINK, flag, NULL);
}

void tn_add_flag_if_known(TnVariant *variant, const TnCompiler *compiler, const char *flag)
{
    if (tn_compiler_accepts(compiler, (const char *const[]){flag, NULL}))
        tn_add_flag(variant, compiler, flag);
}

bool tn_variant_has_lto(const TnVariant *variant)
{
    return variant->gcc.flags[TN_FLAGS_INTERMEDIATE]->len > 0
        || variant->clang.flags[TN_FLAGS_INTERMEDIATE]->len > 0;
}

bool tn_check_instrumented_link(const TnCompiler *compiler, GError **error)
{
    g_autofree char *said = NULL;

    return tn_compiler_links(compiler, (const char *const[]){"-fprofile-generate", NULL}, &said)
        || tn_fail_as(error, TN_ERROR_NOT_FOUND,
                      "%s can't link an instrumented program: install its profile run-time "
                      "library (compiler-rt)\n%s",
                      compiler->path, said != NULL ? said : "");
}

bool tn_fail_lto(const TnCompiler *compiler, const char *flag, GError **error)
{
    return tn_fail_as(error, TN_ERROR_NOT_FOUND,
                      "%s can't link with %s: install lld, or the compiler's linker plug-in",
                      compiler->path, flag);
}

GHashTable *tn_totals_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* Clones, and static functions of one name, count as one. */
static char *without_suffix(const char *symbol)
{
    return g_strndup(symbol, strcspn(symbol, "."));
}

void tn_totals_add(GHashTable *totals, const char *symbol, guint64 count)
{
    guint64 *total = g_new0(guint64, 1);

    tn_totals_find(totals, symbol, total);
    *total += count;
    g_hash_table_insert(totals, without_suffix(symbol), total);
}

bool tn_totals_find(GHashTable *totals, const char *symbol, guint64 *count)
{
    g_autofree char *name = without_suffix(symbol);
    const guint64 *total = g_hash_table_lookup(totals, name);

    if (total != NULL)
        *count = *total;
    return total != NULL;
}
