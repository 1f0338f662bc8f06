// Values that are long, hidden, or dangerous to evaluate. Tests find lines by their marks.
#include <cmath>
#include <cstdio>
#include <map>
#include <string>
#include <unistd.h>
#include <vector>

struct Point {
    int x, y;
};

struct Record {
    Point corner;
    std::string label;
    int a, b, c, d, e;
};

static int counter;
static double field[600][1000];
static short cube[3][4][5];

int bump()
{
    return ++counter;
}

int block()
{
    return pause();
}

static int descend(int depth)
{
    if (depth == 0)
        return 0; /* BOTTOM */
    return descend(depth - 1) + 1;
}

static void fill(std::vector<double> &wave)
{
    for (size_t i = 0; i < wave.size(); i++)
        wave[i] = std::sin(static_cast<double>(i) / 20000);
    wave[123457] = 3;
    wave[250001] = NAN;
    for (int i = 0; i < 600; i++)
        for (int j = 0; j < 1000; j++)
            field[i][j] = std::sin(i / 90.0) * std::cos(j / 130.0);
    field[301][77] = NAN;
    field[17][803] = -INFINITY;
    field[500][501] = -2.5;
    for (int i = 0; i < 60; i++)
        cube[i / 20][i / 5 % 4][i % 5] = static_cast<short>(i);
}

int main(int argc, char **argv)
{
    Record record = {{3, 4}, "first", 1, 2, 3, 4, 5};
    std::string name = "ada";
    std::vector<std::string> names = {"x", "y"};
    std::vector<int> many(2100);
    std::map<int, int> squares;
    std::vector<double> wave(300000);
    Point twin = {1, 2};

    for (int i = 0; i < 1200; i++)
        many[i] = squares[i] = i * i;
    fill(wave);
    for (int i = 0; i < 3; i++) {
        int twin = 10 + i;

        many[0] += twin; /* LOOP */
    }
    std::printf("%s %s %d %d %d\n", name.c_str(), names[1].c_str(), twin.y, counter, many[2050]);
    return descend(argc > 1 ? std::stoi(argv[1]) : 1) < record.a;
}
