#include "fdo/propose/holds.h"

#include "base/file.h"
#include "binary/interface.h"
#include "binary/symbols.h"
#include "fdo/family/family.h"
#include "fdo/judge/fusion.h"

enum {
    MOST_REVIEWS = 16,
};

/* Where gfortran vectorises a loop, it calls glibc's vector forms of exp, sin and the like, which
 * round otherwise. This is the pass that makes those known. */
static const char no_vector_math[] = "-fdisable-ipa-simdclone";

struct TnRounding {
    const TnSubject *subject;
    bool is_held, baseline_fuses;
    bool bars_vector_math; /* a candidate has used it, and the baseline does not */
    TnFusion *baseline;    /* read when it is first needed */
};

TnRounding *tn_rounding_new(const TnSubject *subject, bool may_move, GError **error)
{
    g_autoptr(TnRounding) rounding = g_new(TnRounding, 1);

    *rounding = (TnRounding){subject, !may_move && !subject->has_fast_math && subject->jvm == NULL};
    return !rounding->is_held
            || tn_build_fuses(subject, subject->baseline, &rounding->baseline_fuses, error)
        ? g_steal_pointer(&rounding)
        : NULL;
}

void tn_rounding_free(TnRounding *rounding)
{
    g_clear_pointer(&rounding->baseline, tn_fusion_free);
    g_free(rounding);
}

/* Debug information changes no code. */
static void add_debug_info(TnVariant *variant, const TnSubject *subject)
{
    for (const TnCompiler *const *compiler = subject->compilers;
         !subject->has_debug_info && *compiler != NULL; compiler++)
        tn_add_flag(variant, *compiler, "-g");
}

static bool read_baseline(TnRounding *rounding, GError **error)
{
    const TnSubject *subject = rounding->subject;
    g_autoptr(TnVariant) variant =
        tn_lab_variant(subject->lab, N_("the baseline with debug information"));

    if (rounding->baseline != NULL)
        return true;
    add_debug_info(variant, subject);
    variant->keep_symbols = true;

    const TnBuild *build =
        subject->has_debug_info ? subject->baseline : tn_lab_build(subject->lab, variant, error);
    rounding->baseline = build != NULL ? tn_fusion_read(subject, build, error) : NULL;
    if (build != NULL && build != subject->baseline)
        tn_lab_discard(subject->lab, build);
    return rounding->baseline != NULL;
}

typedef struct {
    TnHold hold;
    const char *unit; /* interned, or NULL */
} HeldFunction;

struct TnHolds {
    TnRounding *rounding;
    TnVariant *original, *variant;
    bool never_fuses; /* as the baseline never does */
    bool bars_vector_math;
    bool is_described;   /* it has debug information */
    bool is_proved;      /* and lacks only to be stripped */
    GHashTable *symbols; /* of HeldFunction, by interned symbol */
    GHashTable *units;   /* of HeldFunction, by interned source */
    int reviews;
};

static void add_function_holds(const TnHolds *holds, TnVariant *variant, const char *unit,
                               TnHold hold)
{
    const TnCompiler *compiler = holds->rounding->subject->compilers[0];
    const TnFamily *family = tn_family_of(compiler);
    g_autoptr(GPtrArray) symbols = tn_sorted_keys(holds->symbols);
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(TnWords) flags = tn_words_new(NULL);

    for (guint i = 0; i < symbols->len; i++) {
        const HeldFunction *held = g_hash_table_lookup(holds->symbols, symbols->pdata[i]);

        if (held->hold == hold && (unit == NULL || held->unit == unit))
            g_string_append_printf(list, ",%s", (const char *)symbols->pdata[i]);
    }
    if (list->len == 0)
        return;
    family->hold_functions(flags, compiler, hold, list->str + 1);
    if (unit == NULL)
        tn_variant_addv(variant, family->flags, TN_FLAGS_LINK, tn_words_argv(flags));
    for (const char *const *flag = tn_words_argv(flags); unit != NULL && *flag != NULL; flag++)
        g_ptr_array_add(
            tn_variant_unit(variant, family->flags, unit)->flags.flags[TN_FLAGS_COMPILE],
            g_strdup(*flag));
}

static void add_unit_hold(const TnHolds *holds, TnVariant *variant, const char *source, TnHold hold)
{
    const TnSubject *subject = holds->rounding->subject;

    for (const TnCompiler *const *compiler = subject->compilers; *compiler != NULL; compiler++) {
        TnUnitFlags *unit = tn_variant_unit(variant, tn_family_of(*compiler)->flags, source);
        GPtrArray **flags = unit->flags.flags;

        unit->is_held = true;
        for (const char *const *flag = tn_family_of(*compiler)->inlining_hold;
             hold == TN_HOLD_INLINING && flag != NULL && *flag != NULL; flag++)
            g_ptr_array_add(flags[TN_FLAGS_INTERMEDIATE], g_strdup(*flag));
        if (hold >= TN_HOLD_LTO)
            g_ptr_array_set_size(flags[TN_FLAGS_INTERMEDIATE], 0);
        if (hold < TN_HOLD_UNIT)
            continue;
        g_ptr_array_set_size(flags[TN_FLAGS_DEFAULT], 0);
        g_ptr_array_set_size(flags[TN_FLAGS_COMPILE], 0);
        if (!subject->has_debug_info)
            g_ptr_array_add(flags[TN_FLAGS_COMPILE], g_strdup("-g"));
    }
}

/* A function's flags go to its unit's compile, and to the link for LTO. */
static void compose(TnHolds *holds)
{
    const TnSubject *subject = holds->rounding->subject;
    TnVariant *variant = tn_variant_copy(holds->original, holds->original->name);
    g_autoptr(GPtrArray) units = tn_sorted_keys(holds->units);

    for (const TnCompiler *const *compiler = subject->compilers;
         holds->never_fuses && *compiler != NULL; compiler++)
        tn_add_flag(variant, *compiler, "-ffp-contract=off");
    if (holds->bars_vector_math) {
        tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_COMPILE, no_vector_math, NULL);
        tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_LINK, no_vector_math, NULL);
    }
    if (holds->is_described)
        add_debug_info(variant, subject);
    variant->keep_symbols |= holds->is_described && subject->is_stripped && !holds->is_proved;
    for (TnHold hold = TN_HOLD_CONTRACTION; hold <= TN_HOLD_LOOPS; hold++) {
        add_function_holds(holds, variant, NULL, hold);
        for (guint i = 0; i < units->len; i++)
            add_function_holds(holds, variant, units->pdata[i], hold);
    }
    for (guint i = 0; i < units->len; i++) {
        const HeldFunction *held = g_hash_table_lookup(holds->units, units->pdata[i]);

        if (held->hold != TN_HOLD_NONE)
            add_unit_hold(holds, variant, units->pdata[i], held->hold);
    }
    tn_variant_free(holds->variant);
    holds->variant = variant;
}

TnHolds *tn_holds_new(TnRounding *rounding, const TnVariant *variant)
{
    TnHolds *holds = g_new(TnHolds, 1);

    *holds = (TnHolds){rounding,
                       tn_variant_copy(variant, variant->name),
                       tn_variant_copy(variant, variant->name),
                       .is_proved = rounding == NULL || !rounding->is_held,
                       .symbols = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                       .units = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    holds->is_described = !holds->is_proved && rounding->baseline_fuses;
    holds->bars_vector_math = rounding != NULL && rounding->bars_vector_math;
    if (holds->is_described || holds->bars_vector_math)
        compose(holds);
    return holds;
}

void tn_holds_free(TnHolds *holds)
{
    g_hash_table_unref(holds->symbols);
    g_hash_table_unref(holds->units);
    tn_variant_free(holds->variant);
    tn_variant_free(holds->original);
    g_free(holds);
}

const TnVariant *tn_holds_variant(const TnHolds *holds)
{
    return holds->variant;
}

static HeldFunction *find_held(GHashTable *table, const char *name)
{
    HeldFunction *held = g_hash_table_lookup(table, name);

    if (held == NULL) {
        held = g_new0(HeldFunction, 1);
        g_hash_table_insert(table, (char *)name, held);
    }
    return held;
}

/* The cold part of a function is split off after the passes that are held. */
static const char *whole_function(const char *symbol)
{
    const char *cold = strstr(symbol, ".cold");
    g_autofree char *name =
        g_strndup(symbol, cold != NULL ? (size_t)(cold - symbol) : strlen(symbol));

    return g_intern_string(name);
}

/* Takes the next step for one function. RAISED has what this review has dealt with already. */
static bool raise_hold(TnHolds *holds, const TnFusionFault *fault, GHashTable *raised)
{
    const TnFamily *family = tn_family_of(holds->rounding->subject->compilers[0]);
    HeldFunction *function = find_held(holds->symbols, whole_function(fault->symbol));
    HeldFunction *unit = fault->unit != NULL ? find_held(holds->units, fault->unit) : NULL;

    function->unit = fault->unit;
    if (!g_hash_table_add(raised, function))
        return true;
    if (family->hold_functions != NULL && function->hold < TN_HOLD_LOOPS) {
        function->hold = function->hold == TN_HOLD_NONE && !fault->must_fuse ? TN_HOLD_CONTRACTION
                                                                             : TN_HOLD_LOOPS;
        return true;
    }
    if (unit == NULL || !g_hash_table_add(raised, unit))
        return unit != NULL;
    if (unit->hold == TN_HOLD_UNIT)
        return false;
    if (!tn_variant_has_lto(holds->original))
        unit->hold = TN_HOLD_UNIT;
    else if (unit->hold == TN_HOLD_NONE)
        unit->hold = family->inlining_hold != NULL ? TN_HOLD_INLINING : TN_HOLD_LTO;
    else
        unit->hold++;
    return true;
}

static bool raise_holds(TnHolds *holds, const GArray *faults, GError **error)
{
    g_autoptr(GHashTable) raised = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < faults->len; i++) {
        const TnFusionFault *fault = &g_array_index(faults, TnFusionFault, i);
        g_autofree char *name = tn_symbol_display_name(fault->symbol);

        if (holds->reviews > MOST_REVIEWS || !raise_hold(holds, fault, raised))
            return tn_fail(
                error,
                "%s can't be made to round as the baseline does, at %s:%u\n"
                "It fuses other multiplications and additions. --tolerance allows that.",
                name, tn_path_within(tn_lab_project(holds->rounding->subject->lab), fault->file),
                fault->line);
    }
    return true;
}

static bool review_sites(TnHolds *holds, const TnBuild *build, bool *again, GError **error)
{
    const TnSubject *subject = holds->rounding->subject;
    g_autoptr(TnFusion) fusion =
        read_baseline(holds->rounding, error) ? tn_fusion_read(subject, build, error) : NULL;

    if (fusion == NULL)
        return false;

    g_autoptr(GArray) faults = tn_fusion_compare(holds->rounding->baseline, fusion);
    holds->is_proved = faults->len == 0;
    *again = !holds->is_proved || subject->is_stripped;
    return raise_holds(holds, faults, error);
}

/* Against a baseline that fuses nothing, one flag for the whole program is exact, and costs least.
 */
static bool review_count(TnHolds *holds, const TnBuild *build, bool *again, GError **error)
{
    if (!tn_build_fuses(holds->rounding->subject, build, again, error))
        return false;
    holds->is_described = *again && holds->never_fuses;
    holds->never_fuses |= *again;
    return true;
}

static bool uses_vector_math(const TnBuild *build)
{
    g_autoptr(TnWords) binaries = tn_build_binaries(build);

    for (const char *const *path = tn_words_argv(binaries); *path != NULL; path++) {
        g_autoptr(TnInterface) interface = tn_interface_read(*path);

        if (interface != NULL && g_hash_table_contains(interface->needs, "libmvec.so.1"))
            return true;
    }
    return false;
}

static bool must_bar_vector_math(const TnHolds *holds, const TnBuild *build)
{
    return holds->rounding != NULL && !holds->bars_vector_math
        && holds->rounding->subject->has_fortran && uses_vector_math(build)
        && !uses_vector_math(holds->rounding->subject->baseline);
}

bool tn_holds_review(TnHolds *holds, const TnBuild *build, bool *again, GError **error)
{
    *again = must_bar_vector_math(holds, build);
    holds->reviews++;
    if (*again)
        holds->bars_vector_math = holds->rounding->bars_vector_math = true;
    else if (!holds->is_proved
             && !(holds->is_described ? review_sites : review_count)(holds, build, again, error))
        return false;
    if (*again)
        compose(holds);
    return true;
}

static guint count_held(GHashTable *table)
{
    GHashTableIter each;
    void *held;
    guint count = 0;

    for (g_hash_table_iter_init(&each, table); g_hash_table_iter_next(&each, NULL, &held);)
        count += ((const HeldFunction *)held)->hold != TN_HOLD_NONE;
    return count;
}

char *tn_holds_describe(const TnHolds *holds)
{
    guint functions = g_hash_table_size(holds->symbols), units = count_held(holds->units);
    g_autofree char *with =
        g_strdup_printf(ngettext(", with %u whole file,", ", with %u whole files,", units), units);

    if (functions > 0)
        /* Translators: %s is empty, or ", with 2 whole files,". */
        return g_strdup_printf(ngettext("%u function%s held back to round as the baseline does",
                                        "%u functions%s held back to round as the baseline does",
                                        functions),
                               functions, units > 0 ? with : "");
    return holds->never_fuses ? g_strdup(_("no fused multiply-add, since the baseline has none"))
                              : NULL;
}
