#include "tee/run/languages.h"

#include "base/agents.h"
#include "base/file.h"
#include "base/home.h"

#include <string.h>
#include <sys/utsname.h>

#define TRANSPORT "libdt_tunan.so"

/* Compiles the adapter in $3 with the javac in $1, once for each text of it, into the cache in $2,
 * and copies it to $4 with the transport in $5. In Java 8 the debugger's classes are in tools.jar.
 */
static const char compile_script[] =
    "javac=$(realpath \"$1\"); cd \"$3\"\n"
    "built=$2/$({ echo \"$javac\"; cat ./*.java; } | sha256sum | cut -c 1-16)\n"
    "if [ ! -d \"$built\" ]; then\n"
    "    mkdir -p \"$2\"; aside=$(mktemp -d \"$built.XXXXXX\"); trap 'rm -rf \"$aside\"' EXIT\n"
    "    \"$javac\" -J-XX:TieredStopAtLevel=1 -nowarn -source 8 -target 8 -d \"$aside\" \\\n"
    "        -cp \"${javac%/bin/*}/lib/tools.jar\" ./*.java\n"
    "    mv -T \"$aside\" \"$built\" || [ -d \"$built\" ]\n"
    "fi\n"
    "cp -R \"$built\" \"$4\"; cp transport.c \"$5\" \"$4\"; mkdir -p \"$4/META-INF/services\"\n"
    "echo Jdb >\"$4/META-INF/services/com.sun.jdi.connect.Connector\"";

static const char transport_script[] =
    "cd ../adapter; mkfifo -m 600 to-vm from-vm\n"
    "[ \"$(uname -m)\" = \"$1\" ] || cc -shared -fPIC -o " TRANSPORT " transport.c";

#define JAVA_SCRIPT(class)                                                                         \
    "java=$(realpath \"$(command -v \"$JAVA\")\" 2>/dev/null) ||\n"                                \
    "    { echo 'There is no java. `tunan install bisheng-jdk` brings one.' >&2; exit 127; }\n"    \
    "home=${java%/bin/*} jdb=jdk.jdi/com.sun.tools.example.debug\n"                                \
    "exec \"$java\" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+IgnoreUnrecognizedVMOptions "    \
    "--add-exports=$jdb.expr=ALL-UNNAMED --add-exports=$jdb.tty=ALL-UNNAMED "                      \
    "-cp \"../adapter:${home%/jre}/lib/tools.jar\" " class " \"$java\" ../adapter \"$MAIN\" "      \
                                                           "\"$@\""

/* jdb's own prompt lists lines from copies; one that can't be made is only not listed. */
static void copy_source(const TnTeeTask *task, const char *name, const char *folder)
{
    g_autofree char *from = g_build_filename(task->request->folder, name, NULL);
    g_autofree char *to = g_build_filename(folder, "project", name, NULL);
    g_autofree char *parent = g_path_get_dirname(to);

    if (tn_make_folders(parent, NULL))
        tn_copy_file(from, to, NULL);
}

static bool list_sources(const TnTeeTask *task, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "sources", NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    const char *name;
    json_t *digest;

    json_object_foreach(json_object_get(task->package->manifest, "sources"), name, digest) {
        g_string_append_printf(list, "%s\n", name);
        if (task->request->debugger != NULL)
            copy_source(task, name, folder);
    }
    return tn_write_file(path, list->str, list->len, error);
}

static bool send_java_adapter(TnTeeTask *task, GError **error)
{
    g_autofree char *javac = tn_toolchain_find_tool(task->request->toolchain, "javac");
    g_autofree char *cache = tn_home_path(TN_HOME_CACHE, "java-adapter");
    g_autofree char *sources = tn_share_path("tee/java");
    g_autofree char *carried =
        task->request->host != NULL ? tn_agents_for_host(task->request->host) : NULL;
    g_autofree char *transport =
        carried != NULL ? g_build_filename(carried, TRANSPORT, NULL) : tn_libexec_path(TRANSPORT);
    g_autofree char *folder = tn_scratch_path(task->package->scratch, "adapter");
    const char *argv[] = {"sh",  "-ec",   compile_script, "sh",      javac,
                          cache, sources, folder,         transport, NULL};
    struct utsname machine;

    if (javac == NULL)
        return tn_fail(error,
                       "Java's debugger is part of a JDK, and there is no javac\n`tunan "
                       "install bisheng-jdk` brings one.");

    g_autofree char *output = tn_run_for_output(&(TnSpawn){argv}, error);

    uname(&machine);

    const char *built_for = carried != NULL ? strrchr(carried, '/') + 1 : machine.machine;

    return output != NULL && list_sources(task, folder, error)
        && tn_tee_site_send(task->site, folder, "../adapter", error)
        && tn_tee_site_run(task->site, transport_script, (const char *[]){built_for, NULL}, error);
}

static bool send_python_adapter(TnTeeTask *task, GError **error)
{
    g_autofree char *folder = tn_share_path("tee/python");

    return tn_tee_site_send(task->site, folder, "../adapter", error);
}

static const TnTeeLanguage languages[] = {
    {"java", "jdb", N_("an ordinary JVM under JDWP"), send_java_adapter, JAVA_SCRIPT("Adapter"),
     JAVA_SCRIPT("Jdb"), false},
    {"python", "pdb", N_("an ordinary Python under pdb's tracer"), send_python_adapter,
     "exec \"$PYTHON\" -uB ../adapter/tunan_adapter.py \"$MAIN\" \"$@\"",
     "exec \"$PYTHON\" -u -m pdb \"$MAIN\" \"$@\"", true},
};

const TnTeeLanguage *tn_tee_deploy_with_debugger(TnTeeTask *task, GError **error)
{
    const char *main_file = task->package->main, *debugger = task->request->debugger;
    const TnTeeLanguage *language =
        &languages[strcmp(tn_tee_language(main_file), languages[0].name) != 0];

    if (debugger != NULL && strcmp(debugger, language->debugger) != 0) {
        tn_fail(error, "%s cannot debug %s\nLeave out --debugger, or make it %s.", debugger,
                main_file, language->debugger);
        return NULL;
    }
    if (!tn_tee_task_deploy(task, TN_TEE_FILES, (TnTeeSiteOptions){0}, error))
        return NULL;
    if (!language->send_debugger(task, error)) {
        tn_error_prefix(error, "cannot prepare the debugger");
        return NULL;
    }
    tn_tee_task_describe(task, NULL, _(language->description));
    return language;
}
