#include "fdo/permission.h"

static const char *const names[] = {"compiler", "allocator", "environment",
                                    "binding",  "cpu",       "layout"};

bool tn_permissions_parse(const char *list, unsigned *permissions, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(list ?: "", ", ", -1);

    *permissions = 0;
    for (char **word = words; *word != NULL; word++) {
        unsigned named = 0;

        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            if (g_ascii_strcasecmp(*word, names[i]) == 0 || g_ascii_strcasecmp(*word, "all") == 0)
                named |= 1U << i;
        if (named == 0 && **word != '\0')
            return tn_fail_as(error, TN_ERROR_USAGE,
                              "--allow takes compiler, allocator, environment, binding, cpu, "
                              "layout and all, not \"%s\"",
                              *word);
        *permissions |= named;
    }
    return true;
}

char *tn_permissions_name(unsigned permissions)
{
    GString *list = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (permissions & 1U << i)
            g_string_append_printf(list, "%s%s", list->len > 0 ? "," : "", names[i]);
    return g_string_free(list, permissions == 0);
}
