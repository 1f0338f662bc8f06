/* Checks the lines that line_tables.py prints. */
#include "agent/stacks/python_lines.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    g_autofree char *text = NULL;
    size_t room = 0;
    unsigned right = 0;

    while (getline(&text, &room, stdin) > 0) {
        char *next = text;
        unsigned long minor = strtoul(next, &next, 10), offset = strtoul(next, &next, 10);
        long line = strtol(next, &next, 10);
        g_autoptr(GByteArray) table = g_byte_array_new();

        for (next++; g_ascii_isxdigit(*next); next += 2)
            g_byte_array_append(
                table,
                &(guint8){16 * g_ascii_xdigit_value(next[0]) + g_ascii_xdigit_value(next[1])}, 1);
        if (tn_python_line(minor, table->data, table->len, offset) == line)
            right++;
        else
            printf("wrong: %s", text);
    }
    printf("%u right\n", right);
    return 0;
}
