#include <stdio.h>
#define BONUS 3  // tune -9..9
enum { SIZE = 2 };
typedef struct { double attack; int depth; } Params;
static const double W[] = {1.0, 2, -4.5};  // tune -10..10
const int GRID[SIZE][2] = {
    {1, 2},  // the first row
    {3, 4}};  // tune +-5
int derived[] = {BONUS, 12 / BONUS + 1};
static const Params params = {.attack = 1.5, .depth = 3};  // tune
float rate = 0.5f, unused_rate;  // tune 0..1
int main(void) {
    static const int local[2] = {7, 8};  // tune 0..20
    int new = 2;
    double score = 2.5 * new-1;  // tune 0..5 | -5..5
    printf("%g %d %d %g %d %g %d %g", W[2], GRID[1][0], derived[0], params.attack, params.depth, rate, local[1], score);
}
