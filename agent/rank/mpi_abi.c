#include "agent/rank/mpi_abi.h"

#include <ctype.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

TnMpiState tunan_mpi_state_2;

static const char *const reduction_names[TN_MPI_REDUCTIONS] = {
    "MAX", "MIN", "SUM", "PROD", "LAND", "BAND", "LOR", "BOR", "LXOR", "BXOR", "MINLOC", "MAXLOC"};

static const TnMpiAbi standard_abi = {
    .handle_size = sizeof(void *),
    .any_source = -1,
    .no_process = -3,
    .thread_multiple = 4096,
    .world = 0x101,
    .self = 0x102,
    .no_communicator = 0x100,
    .no_type = 0x200,
    .errors_are_fatal = 0x141,
    .reductions = {0x23, 0x22, 0x21, 0x24, 0x30, 0x28, 0x31, 0x29, 0x32, 0x2a, 0x38, 0x39},
};

static const TnMpiAbi mpich_abi = {
    .handle_size = sizeof(int),
    .any_source = -2,
    .no_process = -1,
    .thread_multiple = 3,
    .world = 0x44000000,
    .self = 0x44000001,
    .no_communicator = 0x04000000,
    .no_type = 0x0c000000,
    .errors_are_fatal = 0x54000000,
    .reductions = {0x58000001, 0x58000002, 0x58000003, 0x58000004, 0x58000005, 0x58000006,
                   0x58000007, 0x58000008, 0x58000009, 0x5800000a, 0x5800000b, 0x5800000c},
};

static const TnMpiAbi *abi;

static void *find_in(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = library != NULL ? dlsym(library, name) : NULL;

    if (library != NULL)
        dlclose(library);
    return symbol;
}

void *tn_mpi_function(const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    struct link_map *map = NULL;
    Dl_info shim;

    /* A library that a plug-in brought in, as under Python, is in no global scope. */
    if (symbol == NULL && dladdr1(&abi, &shim, (void **)&map, RTLD_DL_LINKMAP) != 0) {
        while (symbol == NULL && (map = map->l_next) != NULL)
            symbol = find_in(map->l_name, name);
    }
    return symbol;
}

/* A program that names one of Open MPI's objects has the copy of it that counts. */
static TnMpiWord open_mpi_handle(const char *library, const char *kind, const char *name)
{
    char symbol[48];

    (void)snprintf(symbol, sizeof symbol, "ompi_mpi_%s_%s", kind, name);
    for (char *at = symbol; *at != '\0'; at++)
        *at = (char)tolower(*at);
    return (TnMpiWord)(dlsym(RTLD_DEFAULT, symbol) ?: find_in(library, symbol));
}

static const TnMpiAbi *open_mpi_abi(const char *library)
{
    static TnMpiAbi found = {sizeof(void *), .any_source = -1, .no_process = -2,
                             .thread_multiple = 3};

    found.world = open_mpi_handle(library, "comm", "world");
    found.self = open_mpi_handle(library, "comm", "self");
    found.no_communicator = open_mpi_handle(library, "comm", "null");
    found.no_type = open_mpi_handle(library, "datatype", "null");
    for (int i = 0; i < TN_MPI_REDUCTIONS; i++)
        found.reductions[i] = open_mpi_handle(library, "op", reduction_names[i]);
    return &found;
}

/* A library of the standard ABI may be a layer over either of the others, so it is asked first.
 * Those that followed a draft of it have its file's name, but no version. */
static void detect_abi(void)
{
    int major = -1, minor = -1;
    Dl_info library;

    if (dladdr(tn_mpi_function("PMPI_Init"), &library) == 0)
        return;
    if (TN_MPI_CALL(Abi_get_version, (TnMpiWord)&major, (TnMpiWord)&minor) && major >= 0)
        abi = major == 1 ? &standard_abi : NULL;
    else if (strstr(basename(library.dli_fname), "mpi_abi") != NULL)
        abi = NULL;
    else if (find_in(library.dli_fname, "ompi_mpi_comm_world") != NULL)
        abi = open_mpi_abi(library.dli_fname);
    else if (find_in(library.dli_fname, "MPIR_Dup_fn") != NULL)
        abi = &mpich_abi;
}

const TnMpiAbi *tn_mpi_abi(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, detect_abi);
    return abi;
}

bool tn_mpi_call(void **function, const char *name, const TnMpiWord arguments[5])
{
    if (*function == NULL)
        *function = tn_mpi_function(name);

    int (*found)(TnMpiWord, TnMpiWord, TnMpiWord, TnMpiWord, TnMpiWord) = *function;

    return found != NULL
        && found(arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]) == 0;
}

TnMpiWord tn_mpi_handle_at(TnMpiWord array, size_t index)
{
    TnMpiWord handle = 0;

    /* NOLINTNEXTLINE(performance-no-int-to-ptr): every argument arrives as a word */
    memcpy(&handle, (const char *)array + index * abi->handle_size, abi->handle_size);
    return handle;
}

TnMpiWord tn_mpi_handle(TnMpiWord argument)
{
    return tn_mpi_handle_at((TnMpiWord)&argument, 0);
}

const char *tn_mpi_reduction_name(TnMpiWord operation)
{
    for (int i = 0; i < TN_MPI_REDUCTIONS; i++) {
        if (abi->reductions[i] == operation)
            return reduction_names[i];
    }
    return "user";
}
