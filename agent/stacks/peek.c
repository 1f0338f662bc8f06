#include "agent/stacks/peek.h"

#include <string.h>

#define NO_PAGE UINT64_MAX

void tn_peek_reset(TnPeek *peek, pid_t tid)
{
    peek->tid = tid;
    for (size_t i = 0; i < TN_PEEKED_PAGES; i++)
        peek->starts[i] = NO_PAGE;
}

static const uint8_t *page_at(TnPeek *peek, uint64_t start)
{
    size_t index = start / TN_PAGE_SIZE % TN_PEEKED_PAGES;

    if (peek->starts[index] != start)
        peek->starts[index] =
            tn_memory_fetch(peek->tid, start, peek->pages[index], TN_PAGE_SIZE) ? start : NO_PAGE;
    return peek->starts[index] == start ? peek->pages[index] : NULL;
}

bool tn_peek(TnPeek *peek, uint64_t address, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t within = (address + done) % TN_PAGE_SIZE;
        size_t part = size - done < TN_PAGE_SIZE - within ? size - done : TN_PAGE_SIZE - within;
        const uint8_t *page = page_at(peek, address + done - within);

        if (page == NULL)
            return false;
        memcpy((char *)bytes + done, page + within, part);
        done += part;
    }
    return true;
}

uint64_t tn_peek_word(TnPeek *peek, uint64_t address)
{
    uint64_t word = 0;

    return tn_peek(peek, address, &word, sizeof word) ? word : 0;
}
