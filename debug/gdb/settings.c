/* Settings that hold for a few commands, and then go back to what the user had. */
#include "debug/gdb/private.h"

#include <string.h>

struct TnGdbSettings {
    TnGdb *gdb;
    GPtrArray *before;
};

TnGdbSettings *tn_gdb_set_for_now(TnBackend *base, const char *const *settings)
{
    TnGdbSettings *changed = g_new(TnGdbSettings, 1);

    *changed = (TnGdbSettings){tn_gdb_backend(base)->gdb, g_ptr_array_new_with_free_func(g_free)};
    for (; *settings != NULL; settings++) {
        g_autofree char *name = g_strndup(*settings, (gsize)(strrchr(*settings, ' ') - *settings));
        g_autoptr(TnMiRecord) shown = tn_gdb_call(changed->gdb, NULL, "-gdb-show %s", name);
        const char *value = shown != NULL ? tn_mi_text(shown->results, "value") : NULL;

        if (value == NULL)
            continue;
        g_ptr_array_add(changed->before, g_strjoin(" ", name, value, NULL));
        tn_gdb_send(changed->gdb, NULL, NULL, "-gdb-set --language c %s", *settings);
    }
    return changed;
}

void tn_gdb_settings_restore(TnGdbSettings *changed)
{
    for (guint i = 0; i < changed->before->len; i++)
        tn_gdb_send(changed->gdb, NULL, NULL, "-gdb-set --language c %s",
                    (const char *)changed->before->pdata[i]);
    g_ptr_array_unref(changed->before);
    g_free(changed);
}
