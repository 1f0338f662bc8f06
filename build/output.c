#include "build/output.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINES_KEPT = 8,
    LONGEST_KEPT_LINE = 300,
    LONGEST_DIAGNOSTIC = 16384,
    DIRECTORIES_KEPT = 256, /* each is searched for each diagnostic */
};

struct TnOutputReader {
    TnEvents *events;
    GPtrArray *directories; /* the latest last */
    char *from, *to;
    GQueue last_lines;
    char *first_error;
    char *last_error;    /* lld and mold give the places after the message */
    char *fortran_place; /* gfortran gives the place on a line of its own, before the message */
};

#define LINKER_PLACE "^(?:[^ :]+: )?(?:[^:]+\\.o\\)?:)?(?<file>[^:]+(?<!\\.o|\\))):"

/* Each names the same groups. With no severity it is an error, and with no message, the last
 * one given. GCC, javac and make are read in English and in Chinese. */
static const char *const forms[] = {
    /* GCC, Clang and javac */
    "^(?<file>[^:]+):(?<line>\\d+):(?:(?<column>\\d+):)? (?:fatal |致命)?"
    "(?<severity>error|warning|note|错误|警告|附注)(?:: |：)(?<message>.*)",
    /* nvcc */
    "^(?<file>[^:(]+)\\((?<line>\\d+)\\): (?:catastrophic )?(?<severity>error|warning)"
    "(?: #[\\w-]+)?: (?<message>.*)",
    /* Maven */
    "^\\[(?<severity>error|warning)\\] (?<file>[^:]+):\\[(?<line>\\d+),(?<column>\\d+)\\] "
    "(?<message>.*)",
    /* GNU ld and gold. Without -g they give a section or a function, and no line. */
    LINKER_PLACE "(?:(?<line>\\d+):)?(?:\\(\\..*?\\+0x[0-9a-f]+\\)|function .*?): "
                 "(?:(?<severity>error|warning): )?(?<message>.*)",
    LINKER_PLACE "(?<line>\\d+): (?<message>(?:undefined reference|multiple definition) .*)",
    /* lld and mold */
    "^>>> (?:referenced by|defined at) (?:[^(]* \\()?(?<file>[^:()]+?)(?::(?<line>\\d+))?\\)?$",
};

TnOutputReader *tn_output_reader_new(TnEvents *events, const char *directory)
{
    TnOutputReader *reader = g_new0(TnOutputReader, 1);

    reader->events = events;
    reader->directories = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(reader->directories, g_strdup(directory));
    return reader;
}

void tn_output_reader_free(TnOutputReader *reader)
{
    g_ptr_array_unref(reader->directories);
    g_queue_clear_full(&reader->last_lines, g_free);
    g_free(reader->from);
    g_free(reader->to);
    g_free(reader->first_error);
    g_free(reader->last_error);
    g_free(reader->fortran_place);
    g_free(reader);
}

void tn_output_reader_map(TnOutputReader *reader, const char *from, const char *to)
{
    reader->from = g_strdup(from);
    reader->to = g_strdup(to);
}

static char *without_colour(const char *line)
{
    char *plain = g_strndup(line, LONGEST_DIAGNOSTIC), *end = plain;

    for (const char *next = plain; *next != '\0';) {
        if (next[0] == '\033' && next[1] == '[') {
            next += 2 + strspn(next + 2, "0123456789;");
            next += *next != '\0';
        } else {
            *end++ = *next++;
        }
    }
    *end = '\0';
    return plain;
}

static void follow_directory(TnOutputReader *reader, const char *line)
{
    static GRegex *entering;
    g_autoptr(GMatchInfo) match = NULL;

    entering = entering
        ?: g_regex_new(": (?|Entering directory .(.+).|进入目录“(.+)”)$", G_REGEX_RAW, 0, NULL);
    if (g_regex_match(entering, line, 0, &match)) {
        g_autofree char *name = g_match_info_fetch(match, 1);

        g_ptr_array_add(reader->directories,
                        g_canonicalize_filename(name, reader->directories->pdata[0]));
        if (reader->directories->len > 1 + DIRECTORIES_KEPT)
            g_ptr_array_remove_index(reader->directories, 1);
    }
}

/* Parallel makes mingle their lines, so the latest folder that has the file is the best guess. */
static char *locate(const TnOutputReader *reader, const char *file)
{
    for (guint i = reader->directories->len; i-- > 0;) {
        g_autofree char *path = g_canonicalize_filename(file, reader->directories->pdata[i]);

        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return g_strdup(file);
}

static unsigned number_in(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = g_match_info_fetch_named(match, group);

    return text != NULL ? (unsigned)strtoul(text, NULL, 10) : 0;
}

static const char *severity_of(const char *written)
{
    static const char *const words[][2] = {{"error", "错误"}, {"warning", "警告"}};

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(written, words[i][0]) == 0 || strcmp(written, words[i][1]) == 0)
            return words[i][0];
    return "note";
}

static void emit_match(TnOutputReader *reader, const GMatchInfo *match, const char *line)
{
    g_autofree char *file = g_match_info_fetch_named(match, "file");
    g_autofree char *written = g_match_info_fetch_named(match, "severity");
    g_autofree char *message = g_match_info_fetch_named(match, "message");
    const char *severity = written != NULL && *written != '\0' ? severity_of(written) : "error";
    g_autofree char *path = locate(reader, file);

    tn_emit_diagnostic(reader->events,
                       &(TnDiagnostic){path, number_in(match, "line"), number_in(match, "column"),
                                       severity, message ?: reader->last_error ?: line});
    if (reader->first_error == NULL && strcmp(severity, "error") == 0)
        reader->first_error = g_strndup(line, LONGEST_KEPT_LINE);
}

static void find_diagnostic(TnOutputReader *reader, const char *line)
{
    static GRegex *patterns[G_N_ELEMENTS(forms)];

    /* Most lines are commands, and this spares them the patterns. */
    if (strstr(line, ": ") == NULL && line[0] != '[' && line[0] != '>')
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GMatchInfo) match = NULL;

        if (patterns[i] == NULL)
            patterns[i] = g_regex_new(forms[i], G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
        if (g_regex_match(patterns[i], line, 0, &match)) {
            emit_match(reader, match, line);
            return;
        }
    }
}

static bool is_fortran_place(const char *line)
{
    size_t length = strlen(line);

    return length > 2 && line[0] != ' ' && line[length - 1] == ':'
        && g_ascii_isdigit(line[length - 2]) && !g_str_has_prefix(line, "In file included");
}

static void read_line(TnOutputReader *reader, const char *line)
{
    const char *cause = strstr(line, ": error: ");

    follow_directory(reader, line);
    if (cause != NULL) {
        g_free(reader->last_error);
        reader->last_error = g_strdup(cause + strlen(": error: "));
    }
    if (is_fortran_place(line)) {
        g_free(reader->fortran_place);
        reader->fortran_place = g_strdup(line);
    } else if (reader->fortran_place != NULL
               && g_regex_match_simple("^(Error|Warning|Fatal Error|错误|警告|致命错误): ", line,
                                       G_REGEX_RAW, 0)) {
        g_autofree char *place = g_steal_pointer(&reader->fortran_place);
        g_autofree char *whole = g_strconcat(place, " ", line, NULL);

        find_diagnostic(reader, whole);
    } else {
        find_diagnostic(reader, line);
    }
}

void tn_output_reader_line(const char *line, int stream, void *data)
{
    TnOutputReader *reader = data;
    g_auto(GStrv) pieces = reader->from != NULL ? g_strsplit(line, reader->from, -1) : NULL;
    g_autofree char *mapped = pieces != NULL ? g_strjoinv(reader->to, pieces) : NULL;
    g_autofree char *plain = without_colour(mapped ?: line);

    tn_emit_output(mapped ?: line, stream, reader->events);
    read_line(reader, plain);
    g_queue_push_tail(&reader->last_lines, g_strndup(plain, LONGEST_KEPT_LINE));
    if (reader->last_lines.length > LINES_KEPT)
        g_free(g_queue_pop_head(&reader->last_lines));
}

char *tn_output_reader_summary(const TnOutputReader *reader)
{
    GString *summary = g_string_new(NULL);

    for (const GList *line = reader->last_lines.head; line != NULL; line = line->next)
        g_string_append_printf(summary, "\n| %s", (const char *)line->data);
    if (reader->first_error != NULL && strstr(summary->str, reader->first_error) == NULL) {
        g_autofree char *first = g_strdup_printf("\n| %s\n| ...", reader->first_error);

        g_string_prepend(summary, first);
    }
    return g_string_free(summary, FALSE);
}
