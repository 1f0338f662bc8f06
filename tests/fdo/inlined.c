/* Prints a digest of what the C library's comparisons and classes give for seeded inputs. It is
 * compiled as C and as C++, with and without the headers of recipes/tuning. */
#ifdef __cplusplus
#include <string>
#endif
#include <ctype.h>
#include <stdio.h>
#include <string.h>

static unsigned digest, state = 1;

static unsigned draw(unsigned count)
{
    state = state * 1103515245 + 12345;
    return (state >> 16) % count;
}

static void note(int value)
{
    digest = digest * 31 + (unsigned)value;
}

static void note_sign(int value)
{
    note((value > 0) - (value < 0));
}

static void fill(char *text, size_t size)
{
    for (size_t i = 0; i + 1 < size; i++)
        text[i] = "\0ab\x80\xff"[draw(5)];
    text[size - 1] = '\0';
}

int main(void)
{
    for (int round = 0; round < 20000; round++) {
        char one[5], other[5];
        size_t size = draw(sizeof one);
        int letter = (int)draw(257) - 1;

        fill(one, sizeof one);
        fill(other, sizeof other);
        note_sign(strcmp(one, other));
        note_sign(strncmp(one, other, size));
        note_sign(memcmp(one, other, size));
#ifdef __cplusplus
        note_sign(std::string(one, size).compare(std::string(other, draw(sizeof other))));
#endif
        note(isalnum(letter) + isalpha(letter) + islower(letter) + isprint(letter));
        note(ispunct(letter) + isspace(letter) + isupper(letter) + isxdigit(letter));
        note(tolower(letter) - 2 * toupper(letter));
    }
    printf("%u\n", digest);
    return 0;
}
