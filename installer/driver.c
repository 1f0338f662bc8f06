#include "installer/driver.h"

#include <string.h>

static const char *const families[][3] = {
    {"gcc", "g++", "gfortran"},
    {"clang", "clang++", "flang"},
    {"cc", "c++", "f95"},
    {"icx", "icpx", "ifx"},
    {"nvc", "nvc++", "nvfortran"},
    {"mpicc", "mpicxx", "mpifort"},
    {"mpicc", "mpic++", "mpif90"},
    {"mpicc", "mpiCC", "mpif77"},
    {"mpiicc", "mpiicpc", "mpiifort"},
    {"mpiicx", "mpiicpx", "mpiifx"},
};

/* Debian's are mpicc.openmpi and mpicc.mpich. */
static size_t length_without_suffix(const char *file)
{
    const char *dash = strrchr(file, '-');

    if (g_str_has_prefix(file, "mpi"))
        return strcspn(file, ".-");
    if (dash != NULL && dash[1] != '\0' && dash[1 + strspn(dash + 1, G_CSET_DIGITS ".")] == '\0')
        return dash - file;
    return strlen(file);
}

TnDriver *tn_driver_parse(const char *path)
{
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *stem = g_strndup(file, length_without_suffix(file));
    const char *dash = strrchr(stem, '-');
    const char *name = dash != NULL ? dash + 1 : stem;

    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(families[i]); j++)
            if (g_str_equal(name, families[i][j])) {
                TnDriver *driver = g_new(TnDriver, 1);

                *driver = (TnDriver){.folder = g_path_get_dirname(path),
                                     .prefix = g_strndup(stem, name - stem),
                                     .suffix = g_strdup(file + strlen(stem)),
                                     .name = families[i][j],
                                     .cc = families[i][0],
                                     .cxx = families[i][1],
                                     .fc = families[i][2]};
                return driver;
            }
    return NULL;
}

void tn_driver_free(TnDriver *driver)
{
    g_free(driver->folder);
    g_free(driver->prefix);
    g_free(driver->suffix);
    g_free(driver);
}

char *tn_driver_sibling_path(const TnDriver *driver, const char *name, bool with_suffix)
{
    return g_strconcat(driver->folder, "/", driver->prefix, name, with_suffix ? driver->suffix : "",
                       NULL);
}
