// Containers as they may be before their constructors have run.
#include <list>
#include <map>
#include <string>
#include <vector>

using Map = std::map<int, int>;
using Deep = std::vector<std::vector<std::vector<std::vector<int>>>>;

static long ring[1200];
static long vast[900];
/* A type is described in full only where it is used. */
std::list<int> a_list;
Deep a_vector;
std::string a_string;

int main()
{
    for (long &word : ring)
        word = reinterpret_cast<long>(ring);
    for (int i = 0; i < 900; i++)
        vast[i] = reinterpret_cast<long>(vast) + (i % 3 == 0 ? 0 : 3L << 40);

    auto &looped = *reinterpret_cast<Map *>(ring);
    auto &many = *reinterpret_cast<Map(*)[100]>(ring);
    auto &endless = *reinterpret_cast<std::list<int> *>(ring + 8);
    auto &deep = *reinterpret_cast<Deep *>(vast);
    auto &text = *reinterpret_cast<std::string *>(vast);
    Map sound = {{1, 10}, {2, 20}};

    return static_cast<int>(sound.size()) - 2; /* GARBAGE */
}
