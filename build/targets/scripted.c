/* The jobs that are shell scripts: jars, and the project's own commands. */

#include "build/targets/targets.h"

#include <stdlib.h>
#include <string.h>

#include "build/scan.h"
#include "build/targets/glob.h"
#include "build/variant/record.h"

/* Every class is compiled anew, so that none outlives its source. */
static const char jar_script[] =
    "javac=$1 jar=$2 classes=$3 output=$4 main=$5 resources=$6 used=$7; shift 7\n"
    "rm -rf \"$classes\" && mkdir -p \"$classes\" && \"$javac\" -d \"$classes\" \"$@\" &&\n"
    "{ [ -z \"$main\" ] || echo \"Main-Class: $main\"\n"
    "  [ -z \"$used\" ] || printf 'Class-Path: %s\\n' \"$used\"; } >\"$classes.manifest\" &&\n"
    "\"$jar\" cfm \"$output\" \"$classes.manifest\" -C \"$classes\" . ${resources:+-C "
    "\"$resources\" .}";

static void put_ends(const TnBuildTarget *target, const char *action, GString *bytes)
{
    g_autofree char *title = g_strjoin(" ", action, target->name, NULL);

    tn_record_put(bytes, "title", title);
    tn_record_put_all(bytes, "output", tn_words_argv(target->outputs));
    tn_record_put_all(bytes, "input", tn_words_argv(target->sources));
    for (guint i = 0; i < target->needs->len; i++) {
        const TnBuildTarget *needed = target->needs->pdata[i];

        tn_record_put_all(bytes, needed->always ? "after" : "input",
                          tn_words_argv(needed->outputs));
    }
    tn_record_put(bytes, target->always ? "always" : "strict", "");
}

void tn_put_command_job(const TnTree *tree, const TnBuildTarget *target, GString *bytes)
{
    g_autoptr(TnWords) argv = tn_words_new("env", NULL);

    put_ends(target, "RUN", bytes);
    tn_words_extend(argv, tn_words_argv(tree->variables));
    tn_words_add(argv, "/bin/sh", "-c", tn_project_text(tree->project, target->section, "run"),
                 "sh", NULL);
    tn_words_extend(argv, tn_words_argv(target->sources));
    tn_record_put_all(bytes, "argument", tn_words_argv(argv));
    tn_record_close(bytes);
}

/* By its real path, so that another JDK makes another command. */
static char *find_java_tool(const TnTree *tree, const char *name)
{
    g_autofree char *path = NULL;

    if (tree->remote != NULL)
        return tree->toolchain != NULL && tree->toolchain->cc == NULL
            ? g_build_filename(tree->toolchain->root, "bin", name, NULL)
            : g_strdup(name);
    path = tn_toolchain_find_tool(tree->toolchain, name);
    return (path != NULL ? realpath(path, NULL) : NULL) ?: g_strdup(name);
}

/* A jar made from sources on the command line starts with the class of the first. */
static char *find_main_class(const TnTree *tree, const TnBuildTarget *target)
{
    g_autofree char *path = tn_tree_path(tree, tn_words_argv(target->sources)[0]);

    return *target->section == '\0'
        ? tn_java_class_of(path)
        : g_strdup(tn_project_text(tree->project, target->section, "main-class"));
}

static TnWords *class_path(const TnTree *tree, const TnBuildTarget *target)
{
    g_auto(GStrv) outside = tn_target_words(tree, target, "classpath");
    TnWords *paths = tn_words_new(NULL);

    for (guint i = 0; i < target->libraries->len; i++)
        tn_words_extend(paths,
                        tn_words_argv(((TnBuildTarget *)target->libraries->pdata[i])->outputs));
    tn_words_extend(paths, TN_STRV(outside));
    return paths;
}

/* A manifest's Class-Path holds URLs, relative to the jar. A line that starts with a space goes on
 * from the last. */
static char *manifest_class_path(const TnTree *tree, const TnBuildTarget *target,
                                 const TnWords *paths)
{
    GString *urls = g_string_new(NULL);

    for (const char *const *path = tn_words_argv(paths); *path != NULL; path++) {
        g_autofree char *way = tn_way_between(tree, tn_words_argv(target->outputs)[0], *path);
        g_autofree char *name = g_path_get_basename(*path);
        g_autofree char *relative = g_strconcat(".", way, "/", name, NULL);

        g_string_append(urls, urls->len > 0 ? "\n  " : "");
        g_string_append_uri_escaped(urls, **path == '/' ? *path : relative, "/", FALSE);
    }
    return g_string_free(urls, FALSE);
}

static void put_resources(const TnTree *tree, const char *folder, GString *bytes)
{
    g_autofree char *pattern = g_build_filename(folder, "**", NULL);
    g_autoptr(TnWords) paths = tn_words_new(NULL);

    tn_expand_pattern(tree->folder, pattern, paths);
    tn_record_put_all(bytes, "input", tn_words_argv(paths));
}

void tn_put_jar_job(const TnTree *tree, const TnBuildTarget *target, GString *bytes)
{
    const char *resources = tn_project_text(tree->project, target->section, "resources");
    g_autofree char *main_class = find_main_class(tree, target);
    g_autofree char *javac = find_java_tool(tree, "javac"), *jar = find_java_tool(tree, "jar");
    g_autofree char *classes = g_strdup_printf(TN_TARGETS_FOLDER "/%s.classes", target->name);
    g_autoptr(TnWords) paths = class_path(tree, target);
    g_autofree char *joined = g_strjoinv(":", (char **)tn_words_argv(paths));
    g_autofree char *urls = manifest_class_path(tree, target, paths);
    g_auto(GStrv) flags = tn_target_words(tree, target, "flags");
    g_autoptr(TnWords) argv =
        tn_words_new("/bin/sh", "-c", jar_script, "sh", javac, jar, classes,
                     tn_words_argv(target->outputs)[0], main_class ?: "", resources ?: "", urls,
                     "-g", "-classpath", *joined != '\0' ? joined : classes, NULL);

    put_ends(target, "JAR", bytes);
    tn_record_put_all(bytes, "input", tn_words_argv(paths));
    if (resources != NULL)
        put_resources(tree, resources, bytes);
    tn_words_extend(argv, TN_STRV(flags));
    tn_words_extend(argv, tn_words_argv(target->sources));
    tn_record_put_all(bytes, "argument", tn_words_argv(argv));
    tn_record_close(bytes);
}
