/* Two indirect calls that Clang makes into one, which belongs to no line. */
#define ROUNDS 1000

static volatile int small, large;

__attribute__((noinline)) int often(int value)
{
    return value + 1;
}

__attribute__((noinline)) int step(int (*compare)(int), int round)
{
    int result;

    if (round % 4 != 0)
        result = compare(small * 3);
    else
        result = compare(large / 7);
    return result * round;
}

int main(void)
{
    int (*volatile compare)(int) = often;
    int sum = 0;

    for (int round = 0; round < ROUNDS; round++)
        sum += step(compare, round);
    return sum == 0;
}
