#include "agent/run/options.h"

static char **options, **command;

void options_read(char **argv)
{
    command = options = argv + 1;
    while (command[0] != NULL && command[1] != NULL && !equal(command[0], "--"))
        command += 2;
    if (command[0] == NULL || command[1] == NULL || option_value("--report") == NULL)
        die("tunan-run is run by `tunan fdo`, not by hand");
}

List option_values(const char *option)
{
    List values = {0};

    for (char **next = options; next < command; next += 2)
        if (equal(next[0], option))
            list_add(&values, next[1]);
    return values;
}

const char *option_value(const char *option)
{
    List values = option_values(option);

    return values.length > 0 ? values.items[0] : NULL;
}

char *const *options_command(void)
{
    return command + 1;
}
