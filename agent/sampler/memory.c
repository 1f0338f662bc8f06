#include "agent/sampler/memory.h"

#include "agent/sampler/failure.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/uio.h>

#define MOST_PAGES 1024
#define SLOTS (2 * MOST_PAGES)

/* The kernel's clock data lies just below the vDSO, in fewer pages than this covers. */
#define CLOCK_DATA_REACH ((uint64_t)8 * 65536)

typedef struct {
    uint64_t page;
    uint64_t generation;
    uint8_t *copy; /* NULL if it cannot be read */
} CachedPage;

struct TnTraceeMemory {
    pid_t tid;
    uint64_t vdso;
    uint64_t generation;
    size_t pages;
    uint8_t *copies;
    void *allocation;
    CachedPage slots[SLOTS];

    /* A window that straddles two pages. */
    uint8_t *spare;
    uint64_t straddling_address;
    size_t straddling_size;
};

TnTraceeMemory *tn_memory_new(void)
{
    TnTraceeMemory *memory = tn_allocate(1, sizeof *memory);
    uint8_t *allocation = tn_allocate(MOST_PAGES + 2, TN_PAGE_SIZE);

    memory->allocation = allocation;
    memory->copies = allocation + -(uintptr_t)allocation % TN_PAGE_SIZE;
    memory->spare = memory->copies + (size_t)MOST_PAGES * TN_PAGE_SIZE;
    return memory;
}

void tn_memory_free(TnTraceeMemory *memory)
{
    free(memory->allocation);
    free(memory);
}

void tn_memory_reset(TnTraceeMemory *memory, pid_t tid, uint64_t vdso)
{
    memory->tid = tid;
    memory->vdso = vdso;
    memory->generation++;
    memory->pages = 0;
    memory->straddling_size = 0;
}

static void *as_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

bool tn_memory_fetch(pid_t tid, uint64_t address, void *bytes, size_t size)
{
    struct iovec local = {bytes, size};
    struct iovec remote = {as_pointer(address), size};

    return process_vm_readv(tid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

bool tn_memory_store(pid_t tid, uint64_t address, const void *bytes, size_t size)
{
    struct iovec local = {(void *)bytes, size};
    struct iovec remote = {as_pointer(address), size};

    return process_vm_writev(tid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

/* No process can read another's clock data, but ours is the same. Called only for pages that the
 * thread's own code reads, so ours are there too; a fault would just end the burst. */
static bool copy_clock_data(const TnTraceeMemory *memory, uint64_t address, uint8_t *copy)
{
    uint64_t below = memory->vdso - address;

    if (address >= memory->vdso || below > CLOCK_DATA_REACH)
        return false;
    memcpy(copy, as_pointer(getauxval(AT_SYSINFO_EHDR) - below), TN_PAGE_SIZE);
    return true;
}

static uint8_t *copy_page(TnTraceeMemory *memory, CachedPage *slot, uint64_t page)
{
    if (memory->pages == MOST_PAGES)
        return NULL;

    uint8_t *copy = memory->copies + memory->pages++ * TN_PAGE_SIZE;
    bool copied = tn_memory_fetch(memory->tid, page * TN_PAGE_SIZE, copy, TN_PAGE_SIZE)
        || copy_clock_data(memory, page * TN_PAGE_SIZE, copy);
    *slot = (CachedPage){page, memory->generation, copied ? copy : NULL};
    return slot->copy;
}

static uint8_t *locate(TnTraceeMemory *memory, uint64_t address)
{
#ifdef __aarch64__
    address &= UINT64_MAX >> 8; /* the CPU ignores a tag in the top byte */
#endif
    uint64_t page = address / TN_PAGE_SIZE;
    size_t at = (page * UINT64_C(0x9e3779b97f4a7c15)) >> 53;

    while (memory->slots[at].generation == memory->generation && memory->slots[at].page != page)
        at = (at + 1) % (size_t)SLOTS;

    CachedPage *slot = &memory->slots[at];
    uint8_t *copy =
        slot->generation == memory->generation ? slot->copy : copy_page(memory, slot, page);
    return copy != NULL ? copy + address % TN_PAGE_SIZE : NULL;
}

static size_t part_in_page(uint64_t address, size_t size)
{
    size_t left = TN_PAGE_SIZE - address % TN_PAGE_SIZE;

    return size < left ? size : left;
}

static size_t transfer(TnTraceeMemory *memory, uint64_t address, uint8_t *bytes, size_t size,
                       bool store)
{
    size_t done = 0;

    while (done < size) {
        uint8_t *copy = locate(memory, address + done);
        size_t part = part_in_page(address + done, size - done);

        if (copy == NULL)
            break;
        memcpy(store ? copy : bytes + done, store ? bytes + done : copy, part);
        done += part;
    }
    return done;
}

bool tn_memory_read(TnTraceeMemory *memory, uint64_t address, void *bytes, size_t size)
{
    return transfer(memory, address, bytes, size, false) == size;
}

bool tn_memory_write(TnTraceeMemory *memory, uint64_t address, const void *bytes, size_t size)
{
    return transfer(memory, address, (uint8_t *)bytes, size, true) == size;
}

size_t tn_memory_read_code(TnTraceeMemory *memory, uint64_t address, void *bytes, size_t size)
{
    return transfer(memory, address, bytes, size, false);
}

void *tn_memory_open_window(TnTraceeMemory *memory, uint64_t address, size_t size)
{
    if (part_in_page(address, size) == size)
        return locate(memory, address);

    uint8_t *window = memory->spare + address % TN_LARGEST_WINDOW;
    memory->straddling_address = address;
    memory->straddling_size = transfer(memory, address, window, size, false);
    return memory->straddling_size > 0 ? window : NULL;
}

void tn_memory_close_window(TnTraceeMemory *memory)
{
    uint64_t address = memory->straddling_address;

    if (memory->straddling_size > 0)
        tn_memory_write(memory, address, memory->spare + address % TN_LARGEST_WINDOW,
                        memory->straddling_size);
    memory->straddling_size = 0;
}
