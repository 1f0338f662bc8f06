/* What a build made, and what it was made from. */
#include "fdo/lab/private.h"

#include "base/file.h"
#include "binary/elf.h"

TnWords *tn_build_linked(const TnBuild *build)
{
    TnWords *paths = tn_words_new(NULL);

    for (guint i = 0; i < build->result->outputs->len; i++) {
        const TnOutput *output = build->result->outputs->pdata[i];

        if ((output->kind == TN_OUTPUT_PROGRAM || output->kind == TN_OUTPUT_SHARED)
            && tn_image_holder(build->image, output->path) != NULL)
            tn_words_add(paths, output->path, NULL);
    }
    tn_words_sort(paths);
    return paths;
}

TnWords *tn_build_binaries(const TnBuild *build)
{
    g_autoptr(TnWords) paths = tn_build_linked(build);
    TnWords *copies = tn_words_new(NULL);

    for (const char *const *path = tn_words_argv(paths); *path != NULL; path++)
        tn_words_printf(copies, "%s%s", tn_image_holder(build->image, *path)->folder, *path);
    return copies;
}

static void add_text(GChecksum *checksum, const char *text)
{
    g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void add_content(GChecksum *checksum, const char *path)
{
    g_autofree char *digest = tn_file_digest(path, NULL) ?: g_uuid_string_random();

    add_text(checksum, digest);
}

static char *digest_binaries(const TnBuild *build)
{
    g_autoptr(TnWords) binaries = tn_build_binaries(build);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

    for (const char *const *path = tn_words_argv(binaries); *path != NULL; path++)
        add_content(checksum, *path);
    return g_strdup(g_checksum_get_string(checksum));
}

uint64_t tn_build_code_size(const TnBuild *build)
{
    g_autoptr(TnWords) binaries = tn_build_binaries(build);
    uint64_t size = 0;

    for (const char *const *path = tn_words_argv(binaries); *path != NULL; path++) {
        g_autoptr(TnElf) elf = tn_elf_open(*path, NULL);

        size += elf != NULL ? tn_elf_code_size(elf) : 0;
    }
    return size;
}

char *tn_build_code_digest(const TnBuild *build, bool with_data)
{
    g_autoptr(TnWords) binaries = tn_build_binaries(build);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);

    for (const char *const *path = tn_words_argv(binaries); *path != NULL; path++) {
        g_autoptr(TnElf) elf = tn_elf_open(*path, NULL);

        if (elf != NULL)
            tn_elf_digest_code(elf, with_data, checksum);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

bool tn_builds_have_same_code(const TnBuild *one, const TnBuild *other)
{
    g_autofree char *digest = tn_build_code_digest(one, false),
                    *other_digest = tn_build_code_digest(other, false);

    return g_str_equal(digest, other_digest);
}

/* A folder that was only passed through changes whenever a temporary file is made in it. */
static void add_outside_file(GChecksum *checksum, const char *path, bool was_listed)
{
    TnFileState state = tn_file_state(path);

    if (!S_ISREG(state.mode) && !was_listed)
        state = (TnFileState){state.mode};

    g_autofree char *stamp = g_strdup_printf("%o %jd %jd %jd.%ld", state.mode, (intmax_t)state.size,
                                             (intmax_t)state.inode, (intmax_t)state.changed.tv_sec,
                                             state.changed.tv_nsec);
    add_text(checksum, stamp);
}

static bool is_the_machine(const TnLab *lab, const char *path)
{
    return tn_path_is_under("/proc", path) || tn_path_is_under("/sys", path)
        || (tn_path_is_under("/dev", path) && !tn_path_is_under("/dev/shm", path))
        || tn_path_is_under(lab->state, path);
}

/* A file that a command made for itself, and removed, has a new name each time. */
static void add_file(GChecksum *checksum, const TnLab *lab, const TnAccesses *accesses,
                     const char *path)
{
    const TnBuild *baseline = lab->builds->pdata[0];
    bool is_private = tn_file_set_holds(lab->scope, path);
    g_autofree char *copy = is_private ? tn_image_file(baseline->image, path) : NULL;
    mode_t mode = is_private && copy == NULL ? 0 : tn_file_state(copy ?: path).mode;

    if (mode == 0 || is_the_machine(lab, path))
        return;
    add_text(checksum, path);
    if (!is_private)
        add_outside_file(checksum, path, tn_accesses_have(accesses, path, "l"));
    else if (S_ISREG(mode))
        add_content(checksum, copy);
}

/* tunan's own recipe comes and goes, and is no input of the baseline's. */
static void add_listings(GChecksum *checksum, const TnLab *lab, const TnAccesses *accesses)
{
    g_autoptr(GHashTable) files = tn_image_flatten(((TnBuild *)lab->builds->pdata[0])->image, NULL);
    g_autoptr(GPtrArray) paths = tn_sorted_keys(files);

    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *folder = g_path_get_dirname(paths->pdata[i]);

        if (tn_accesses_have(accesses, folder, "l")
            && strstr(paths->pdata[i], "/" TN_KEPT_FOLDER) == NULL)
            add_text(checksum, paths->pdata[i]);
    }
}

static void add_build(GChecksum *checksum, const TnLab *lab)
{
    const TnBuild *baseline = lab->builds->pdata[0];
    g_autofree char *digest = digest_binaries(baseline);
    g_autoptr(GPtrArray) paths = tn_sorted_keys(lab->build_inputs->paths);
    g_autoptr(TnWords) commands = tn_words_new(NULL);

    add_text(checksum, digest);
    for (guint i = 0; i < baseline->result->steps->len; i++) {
        const TnBuildStep *step = baseline->result->steps->pdata[i];

        if ((step->kind & TN_STEP_COMPILE)
            && tn_image_holder(baseline->image, step->output) != NULL)
            tn_words_add(commands, step->command, NULL);
    }
    tn_words_sort(commands);
    for (const char *const *command = tn_words_argv(commands); *command != NULL; command++)
        add_text(checksum, *command);
    for (guint i = 0; i < paths->len; i++)
        if (tn_is_named_as_source(paths->pdata[i]) && !g_str_has_suffix(paths->pdata[i], ".ini")
            && tn_accesses_have(lab->build_inputs, paths->pdata[i], "r")
            && !tn_accesses_have(lab->build_inputs, paths->pdata[i], "w"))
            add_file(checksum, lab, lab->build_inputs, paths->pdata[i]);
}

char *tn_lab_fingerprint(const TnLab *lab, const TnAccesses *accesses)
{
    if (accesses == NULL || accesses->has_unseen || lab->build_inputs == NULL)
        return NULL;

    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GPtrArray) paths = tn_sorted_keys(accesses->paths);
    add_build(checksum, lab);
    add_listings(checksum, lab, accesses);
    for (guint i = 0; i < paths->len; i++)
        if (tn_accesses_have(accesses, paths->pdata[i], TN_ACCESS_INPUT "l"))
            add_file(checksum, lab, accesses, paths->pdata[i]);
    return g_strdup(g_checksum_get_string(checksum));
}
