#include "debug/device.h"

#include <string.h>

TnKernel *tn_kernel_copy(const TnKernel *kernel)
{
    if (kernel == NULL)
        return NULL;

    TnKernel *copy = g_new(TnKernel, 1);

    *copy = *kernel;
    copy->name = g_strdup(kernel->name);
    return copy;
}

bool tn_coordinates_parse(const char *text, int coordinates[3], GError **error)
{
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(text), "()", ' '));
    g_auto(GStrv) parts = g_strsplit(bare, ",", 4);
    guint count = g_strv_length(parts);
    bool valid = count >= 1 && count <= 3;

    for (guint i = 0; i < 3; i++) {
        guint64 number = 0;

        valid = valid
            && (i >= count
                || g_ascii_string_to_unsigned(g_strstrip(parts[i]), 10, 0, G_MAXINT, &number,
                                              NULL));
        coordinates[i] = (int)number;
    }
    return valid
        || tn_fail(error, "\"%s\" is not a position\nGive one to three numbers, as in 5 or 5,1,0.",
                   text);
}

char *tn_coordinates_format(const int coordinates[3])
{
    return g_strdup_printf("(%d,%d,%d)", coordinates[0], coordinates[1], coordinates[2]);
}

static void find_global_id(const TnKernel *kernel, int global[3])
{
    for (int i = 0; i < 3; i++)
        global[i] = (int)MIN(G_MAXINT,
                             (gint64)kernel->group[i] * kernel->group_size[i] + kernel->item[i]
                                 + kernel->offset[i]);
}

void tn_kernel_aim(TnKernel *kernel, const int global[3])
{
    for (int i = 0; i < 3; i++) {
        int size = MAX(1, kernel->group_size[i]);
        int index = global[i] - kernel->offset[i];

        kernel->group[i] = index >= 0 ? index / size : -1;
        kernel->item[i] = index >= 0 ? index % size : 0;
    }
}

char *tn_kernel_describe_item(const TnKernel *kernel)
{
    int global[3];

    find_global_id(kernel, global);

    g_autofree char *group = tn_coordinates_format(kernel->group);
    g_autofree char *item =
        tn_coordinates_format(kernel->api == TN_DEVICE_CUDA ? kernel->item : global);

    return kernel->api == TN_DEVICE_CUDA ? g_strdup_printf(_("block %s, thread %s"), group, item)
                                         : g_strdup_printf(_("work-item %s"), item);
}

char *tn_kernel_describe_focus(const TnKernel *kernel)
{
    g_autofree char *item = tn_kernel_describe_item(kernel);

    return g_strdup_printf(_("kernel %s, %s"), kernel->name ?: "??", item);
}

bool tn_kernel_check_focus(const TnKernel *kernel, GError **error)
{
    g_autofree char *groups = tn_coordinates_format(kernel->groups);
    g_autofree char *size = tn_coordinates_format(kernel->group_size);
    bool cuda = kernel->api == TN_DEVICE_CUDA;

    for (int i = 0; i < 3 && kernel->groups[i] > 0; i++) {
        if (kernel->group[i] < 0 || kernel->group[i] >= kernel->groups[i] || kernel->item[i] < 0
            || kernel->item[i] >= kernel->group_size[i])
            return tn_fail(
                error,
                cuda ? N_("%s has no such thread\nIt has %s blocks of %s, counted from 0.")
                     : N_("%s has no such work-item\nIt has %s work-groups of %s, counted from 0."),
                kernel->name, groups, size);
    }
    return true;
}

static json_t *triple(const int numbers[3])
{
    return json_pack("[iii]", numbers[0], numbers[1], numbers[2]);
}

static json_t *focus_to_json(const TnKernel *kernel)
{
    g_autofree char *text = tn_kernel_describe_focus(kernel);
    int global[3];

    find_global_id(kernel, global);
    return json_pack("{so so so so}", "group", triple(kernel->group), "item", triple(kernel->item),
                     "global", triple(global), "text", tn_json_text(text));
}

json_t *tn_kernel_to_json(const TnKernel *kernel)
{
    return json_pack("{ss si so so so so so}", "api",
                     kernel->api == TN_DEVICE_CUDA ? "cuda" : "opencl", "id", kernel->id, "name",
                     tn_json_text(kernel->name), "groups", triple(kernel->groups), "group_size",
                     triple(kernel->group_size), "offset", triple(kernel->offset), "focus",
                     kernel->focused ? focus_to_json(kernel) : json_null());
}

void tn_kernel_free(TnKernel *kernel)
{
    if (kernel == NULL)
        return;
    g_free(kernel->name);
    g_free(kernel);
}

void tn_item_range_free(TnItemRange *range)
{
    g_free(range->file);
    g_free(range->state);
    g_free(range);
}

void tn_finding_free(TnFinding *finding)
{
    g_free(finding->kind);
    g_free(finding->message);
    g_free(finding->path);
    g_free(finding->kernel);
    g_free(finding->detail);
    g_free(finding->site);
    g_free(finding);
}
