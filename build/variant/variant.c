#include "build/variant/variant.h"

#include <stdarg.h>
#include <string.h>

static void init_family(TnFamilyFlags *family)
{
    for (int kind = 0; kind < TN_FLAGS_KINDS; kind++)
        family->flags[kind] = g_ptr_array_new_with_free_func(g_free);
    family->fallbacks = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
}

static void clear_family(TnFamilyFlags *family)
{
    for (int kind = 0; kind < TN_FLAGS_KINDS; kind++)
        g_ptr_array_unref(family->flags[kind]);
    g_ptr_array_unref(family->fallbacks);
}

static void free_unit(void *data)
{
    TnUnitFlags *unit = data;

    clear_family(&unit->flags);
    g_free(unit->source);
    g_free(unit);
}

static const TnFamilyFlags *family_of(const TnVariant *variant, TnFamilies family)
{
    return family == TN_FOR_GCC ? &variant->gcc : &variant->clang;
}

static void append_flags(GPtrArray *flags, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(flags, g_strdup(more->pdata[i]));
}

static void merge_compiles(TnFamilyFlags *family, const TnFamilyFlags *other)
{
    for (int kind = 0; kind < TN_FLAGS_LINK; kind++)
        append_flags(family->flags[kind], other->flags[kind]);
}

TnVariant *tn_variant_new(const char *name)
{
    TnVariant *variant = g_new0(TnVariant, 1);

    variant->name = g_strdup(name);
    init_family(&variant->gcc);
    init_family(&variant->clang);
    variant->units = g_ptr_array_new_with_free_func(free_unit);
    variant->inputs = g_ptr_array_new_with_free_func(g_free);
    variant->environment = g_ptr_array_new_with_free_func(g_free);
    return variant;
}

TnVariant *tn_variant_copy(const TnVariant *variant, const char *name)
{
    TnVariant *copy = tn_variant_new(name);

    tn_variant_merge(copy, variant);
    copy->toolchain = g_strdup(variant->toolchain);
    copy->allowed = g_strdup(variant->allowed);
    copy->host = g_strdup(variant->host);
    copy->build_command = g_strdup(variant->build_command);
    return copy;
}

void tn_variant_free(TnVariant *variant)
{
    if (variant == NULL)
        return;
    clear_family(&variant->gcc);
    clear_family(&variant->clang);
    g_ptr_array_unref(variant->units);
    g_ptr_array_unref(variant->inputs);
    g_ptr_array_unref(variant->environment);
    g_free(variant->allowed);
    g_free(variant->name);
    g_free(variant->post_link);
    g_free(variant->host);
    g_free(variant->toolchain);
    g_free(variant->build_command);
    g_free(variant);
}

void tn_variant_addv(TnVariant *variant, TnFamilies families, TnFlagKind kind,
                     const char *const *flags)
{
    for (; *flags != NULL; flags++) {
        if (families & TN_FOR_GCC)
            g_ptr_array_add(variant->gcc.flags[kind], g_strdup(*flags));
        if (families & TN_FOR_CLANG)
            g_ptr_array_add(variant->clang.flags[kind], g_strdup(*flags));
        for (guint i = 0; kind != TN_FLAGS_LINK && i < variant->units->len; i++) {
            TnUnitFlags *unit = variant->units->pdata[i];

            if (families & unit->family)
                g_ptr_array_add(unit->flags.flags[kind], g_strdup(*flags));
        }
    }
}

static TnUnitFlags *find_unit(const TnVariant *variant, TnFamilies family, const char *path)
{
    for (guint i = 0; i < variant->units->len; i++) {
        TnUnitFlags *unit = variant->units->pdata[i];

        if (unit->family == family && strcmp(unit->source, path) == 0)
            return unit;
    }
    return NULL;
}

TnUnitFlags *tn_variant_unit(TnVariant *variant, TnFamilies family, const char *path)
{
    TnUnitFlags *unit = find_unit(variant, family, path);

    if (unit == NULL) {
        unit = g_new(TnUnitFlags, 1);
        *unit = (TnUnitFlags){g_strdup(path), family};
        init_family(&unit->flags);
        merge_compiles(&unit->flags, family_of(variant, family));
        g_ptr_array_add(variant->units, unit);
    }
    return unit;
}

static char **collect(va_list arguments)
{
    GPtrArray *flags = g_ptr_array_new();
    const char *flag;

    do {
        flag = va_arg(arguments, const char *);
        g_ptr_array_add(flags, g_strdup(flag));
    } while (flag != NULL);
    return (char **)g_ptr_array_free(flags, FALSE);
}

void tn_variant_add(TnVariant *variant, TnFamilies families, TnFlagKind kind, ...)
{
    g_auto(GStrv) flags = NULL;
    va_list arguments;

    va_start(arguments, kind);
    flags = collect(arguments);
    va_end(arguments);
    tn_variant_addv(variant, families, kind, (const char *const *)flags);
}

void tn_variant_add_fallback(TnVariant *variant, TnFamilies families, ...)
{
    g_auto(GStrv) flags = NULL;
    va_list arguments;

    va_start(arguments, families);
    flags = collect(arguments);
    va_end(arguments);
    if (families & TN_FOR_GCC)
        g_ptr_array_add(variant->gcc.fallbacks, g_strdupv(flags));
    if (families & TN_FOR_CLANG)
        g_ptr_array_add(variant->clang.fallbacks, g_strdupv(flags));
}

void tn_variant_add_input(TnVariant *variant, const char *path)
{
    if (!g_ptr_array_find_with_equal_func(variant->inputs, path, g_str_equal, NULL))
        g_ptr_array_add(variant->inputs, g_strdup(path));
}

static void merge_family(TnFamilyFlags *family, const TnFamilyFlags *other)
{
    merge_compiles(family, other);
    append_flags(family->flags[TN_FLAGS_LINK], other->flags[TN_FLAGS_LINK]);
    for (guint i = 0; i < other->fallbacks->len; i++)
        g_ptr_array_add(family->fallbacks, g_strdupv(other->fallbacks->pdata[i]));
}

static void merge_units(TnVariant *variant, const TnVariant *other)
{
    for (guint i = 0; i < other->units->len; i++) {
        const TnUnitFlags *unit = other->units->pdata[i];

        tn_variant_unit(variant, unit->family, unit->source)->is_held |= unit->is_held;
    }
    for (guint i = 0; i < variant->units->len; i++) {
        TnUnitFlags *unit = variant->units->pdata[i];
        const TnUnitFlags *same = find_unit(other, unit->family, unit->source);

        merge_compiles(&unit->flags, same != NULL ? &same->flags : family_of(other, unit->family));
    }
}

void tn_variant_merge(TnVariant *variant, const TnVariant *other)
{
    merge_units(variant, other);
    merge_family(&variant->gcc, &other->gcc);
    merge_family(&variant->clang, &other->clang);
    for (guint i = 0; i < other->inputs->len; i++)
        tn_variant_add_input(variant, other->inputs->pdata[i]);
    append_flags(variant->environment, other->environment);
    if (other->post_link != NULL) {
        g_free(variant->post_link);
        variant->post_link = g_strdup(other->post_link);
    }
    variant->keep_symbols |= other->keep_symbols;
    variant->is_kept |= other->is_kept;
}

bool tn_family_has_flags(const TnFamilyFlags *family)
{
    for (int kind = 0; kind < TN_FLAGS_KINDS; kind++)
        if (family->flags[kind]->len > 0)
            return true;
    return false;
}

bool tn_variant_has_flags(const TnVariant *variant)
{
    return tn_family_has_flags(&variant->gcc) || tn_family_has_flags(&variant->clang)
        || variant->units->len > 0;
}

bool tn_variant_is_plain(const TnVariant *variant)
{
    return !tn_variant_has_flags(variant) && variant->inputs->len == 0 && variant->post_link == NULL
        && !variant->keep_symbols;
}

/* Whether `place` is in the middle of a longer path, and not behind an option such as -I. */
static bool continues_path(const char *text, const char *place)
{
    while (place > text && strchr(",=:; \t\n'\"", place[-1]) == NULL)
        if (*--place == '/')
            return true;
    return false;
}

char *tn_replace_path(const char *text, const char *from, const char *to)
{
    GString *replaced = g_string_new(NULL);
    size_t length = strlen(from);
    const char *start = text, *found;

    while ((found = strstr(text, from)) != NULL) {
        bool whole = found[length] == '\0' || strchr("/,=:; \t\n)", found[length]) != NULL;

        g_string_append_len(replaced, text, found - text);
        g_string_append(replaced, whole && !continues_path(start, found) ? to : from);
        text = found + length;
    }
    g_string_append(replaced, text);
    return g_string_free(replaced, FALSE);
}

static void replace_in(char **text, const char *from, const char *to)
{
    g_autofree char *old = *text;

    *text = tn_replace_path(old, from, to);
}

static void move_in_family(TnFamilyFlags *family, const char *from, const char *to)
{
    for (int kind = 0; kind < TN_FLAGS_KINDS; kind++)
        for (guint i = 0; i < family->flags[kind]->len; i++)
            replace_in((char **)&family->flags[kind]->pdata[i], from, to);
    for (guint i = 0; i < family->fallbacks->len; i++)
        for (char **flag = family->fallbacks->pdata[i]; *flag != NULL; flag++)
            replace_in(flag, from, to);
}

TnVariant *tn_variant_move_input(const TnVariant *variant, const char *from, const char *to)
{
    TnVariant *moved = tn_variant_copy(variant, variant->name);

    move_in_family(&moved->gcc, from, to);
    move_in_family(&moved->clang, from, to);
    for (guint i = 0; i < moved->units->len; i++) {
        TnUnitFlags *unit = moved->units->pdata[i];

        replace_in(&unit->source, from, to);
        move_in_family(&unit->flags, from, to);
    }
    for (guint i = 0; i < moved->inputs->len; i++)
        replace_in((char **)&moved->inputs->pdata[i], from, to);
    if (moved->post_link != NULL) {
        g_autofree char *quoted_from = g_shell_quote(from);
        g_autofree char *quoted_to = g_shell_quote(to);

        if (strstr(moved->post_link, quoted_from) == NULL)
            replace_in(&moved->post_link, from, quoted_from);
        replace_in(&moved->post_link, quoted_from, quoted_to);
    }
    return moved;
}
