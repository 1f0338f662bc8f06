#include "fdo/artefact/jvm_files.h"

#include "base/file.h"

static const char exchange[] = "archive";

static TnWords *name_file(const char *const *words, const char *path)
{
    TnWords *named = tn_words_new(NULL);

    for (; *words != NULL; words++) {
        g_auto(GStrv) parts = g_strsplit(*words, "@FILE@", -1);
        g_autofree char *word = g_strjoinv(path, parts);

        tn_words_add(named, word, NULL);
    }
    return named;
}

static bool dump_archive(const TnSubject *subject, const TnJvmArchive *archive, const char *path,
                         GError **error)
{
    g_autoptr(TnWords) arguments = name_file(archive->dump, path);

    if (arguments->len == 0)
        return true;
    tn_words_add(arguments, "-cp", subject->jvm->class_path, NULL);

    g_autofree char *printed = tn_jvm_run(subject->jvm, subject->lab, arguments, error);
    return printed != NULL;
}

static bool make_archive(TnArtefact *artefact, const TnBuild *build, const char *folder,
                         GError **error)
{
    const TnArtefacts *set = artefact->set;
    const TnJvmArchive *archive = artefact->data;
    g_autoptr(TnStep) step =
        tn_step_begin(set->training->events, "train", "Training for %s", archive->name);
    g_autofree char *name = g_build_filename(exchange, archive->name, NULL);
    g_autofree char *written = tn_lab_exchange_path(set->subject->lab, name);
    g_autofree char *path = g_build_filename(folder, archive->name, NULL);
    g_autoptr(TnWords) options = name_file(archive->record, written);
    g_autoptr(TnWords) settings = tn_jvm_settings(tn_words_argv(options));

    if (!tn_lab_exchange_empty(set->subject->lab, exchange, error)
        || !tn_training_run(set->training, build, &(TnRunSpec){settings}, error)
        || !dump_archive(set->subject, archive, written, error))
        return false;
    if (tn_file_state(written).size == 0)
        return tn_fail(error, "the JVM did not write %s", archive->name);
    return tn_clone_file(written, path, error) && tn_step_done(step);
}

TnArtefact *tn_want_jvm_archive(TnArtefacts *set, TnJvmArchive archive)
{
    static const TnArtefactKind kind = {"archive", 2, false, make_archive};
    g_autofree char *key = tn_shell_join(archive.record);
    TnArtefact *artefact =
        tn_artefacts_want(set, &(TnArtefactRequest){&kind, archive.name, .key = key});

    if (artefact->data == NULL) {
        artefact->data = g_new(TnJvmArchive, 1);
        *(TnJvmArchive *)artefact->data = archive;
        artefact->free_data = g_free;
    }
    return artefact;
}

static bool write_text(TnArtefact *artefact, const TnBuild *build, const char *folder,
                       GError **error)
{
    g_autofree char *path = g_build_filename(folder, strrchr(artefact->path, '/'), NULL);

    return tn_write_file(path, artefact->data, strlen(artefact->data), error);
}

static bool write_options(TnArtefact *artefact, const TnBuild *build, const char *folder,
                          GError **error)
{
    const TnSubject *subject = artefact->set->subject;
    g_autofree char *lines = g_strchomp(g_strdup(artefact->data));
    g_auto(GStrv) options = g_strsplit(lines, "\n", -1);

    return tn_lab_activate(subject->lab, build->image, error)
        && tn_jvm_check_limits(subject->jvm, subject->lab, TN_STRV(options), error)
        && write_text(artefact, build, folder, error);
}

static TnArtefact *want_text(TnArtefacts *set, const TnArtefactKind *kind, const char *name,
                             const char *text)
{
    TnArtefact *artefact = tn_artefacts_want(set, &(TnArtefactRequest){kind, name, .key = text});

    artefact->data = artefact->data ?: g_strdup(text);
    artefact->free_data = g_free;
    return artefact;
}

TnArtefact *tn_want_jvm_options(TnArtefacts *set, const TnWords *options)
{
    static const TnArtefactKind kind = {"options", 0, false, write_options};
    g_autofree char *lines = g_strjoinv("\n", (char **)tn_words_argv(options));
    g_autofree char *text = g_strconcat(lines, "\n", NULL);

    return want_text(set, &kind, "jvm.options", text);
}

TnArtefact *tn_want_jvm_ignore_file(TnArtefacts *set)
{
    static const TnArtefactKind kind = {"ignore", 0, false, write_text};

    return want_text(set, &kind, ".gitignore", "*.jsa\n*.aot\n");
}
