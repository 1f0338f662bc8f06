/* tunan-lab build FILE    one build in a workspace (builder.h)
 * tunan-lab guard FOLDER  a lab's guardian (guardian.h) */
#include "base/interrupt.h"
#include "fdo/lab/builder.h"
#include "fdo/lab/guardian.h"

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    tn_language_init();
    if (argc == 3 && g_str_equal(argv[1], "build")) {
        tn_catch_interrupts();
        tn_builder_serve(argv[2], &error);
    } else if (argc == 3 && g_str_equal(argv[1], "guard")) {
        tn_guard_watch(argv[2], &error);
    } else {
        tn_fail(&error, "tunan-lab is run by `tunan fdo`, not by hand");
    }
    if (error != NULL)
        g_printerr("tunan: %s\n", error->message);
    return error != NULL;
}
