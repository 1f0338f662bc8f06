#include "cli/command.h"

#include "base/home.h"
#include "db/hosts.h"
#include "db/open.h"

#include <string.h>

const TnCommand *tn_command_find(const char *name, bool by_prefix)
{
    for (size_t i = 0; i < tn_command_count; i++)
        if (g_str_has_prefix(tn_commands[i]->name, name)
            && (by_prefix || tn_commands[i]->name[strlen(name)] == '\0'))
            return tn_commands[i];
    return NULL;
}

TnDatabase *tn_context_database(TnContext *context, GError **error)
{
    if (context->database == NULL) {
        g_autofree char *path = tn_home_path(TN_HOME_DATA, "tunan.db");

        context->database = tn_database_open(path, error);
    }
    return context->database;
}

TnHost *tn_context_host(TnContext *context, const char *name, GError **error)
{
    TnDatabase *database = tn_context_database(context, error);

    return database != NULL ? tn_hosts_find(database, name, error) : NULL;
}
