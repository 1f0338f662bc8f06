/* When GLib's table of interned strings grows, the old one is left behind on purpose, for threads
 * that still read it. A suppression can't name that leak, since GLib has no frame pointers. */
#include <dlfcn.h>
#include <stddef.h>

/* Weak, for the programs that have no sanitizer's runtime, and no GLib. */
void __lsan_disable(void) __attribute__((weak));
void __lsan_enable(void) __attribute__((weak));
void __lsan_ignore_object(const void *object) __attribute__((weak));
void __sanitizer_malloc_hook(const void *object, size_t size);
const char *g_intern_string(const char *text) __attribute__((visibility("hidden")));

static const char *(*intern)(const char *text);
static int started;

/* The first table is made by GLib's constructor, which runs before the program's. */
void __sanitizer_malloc_hook(const void *object, size_t size)
{
    if (!started)
        __lsan_ignore_object(object);
}

__attribute__((constructor)) static void find_glib(void)
{
    started = 1;
    if (__lsan_disable != NULL)
        intern = (const char *(*)(const char *))dlsym(RTLD_NEXT, "g_intern_string");
}

const char *g_intern_string(const char *text)
{
    __lsan_disable();

    const char *interned = intern(text);

    __lsan_enable();
    return interned;
}
