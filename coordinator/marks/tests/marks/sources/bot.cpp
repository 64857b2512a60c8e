#include <array>
#include <cstdio>
#include <vector>
#define REP(i, n) for (int i = 0; i < (n); i++)
#define BLEND(a, b) ((a) * 0.25 + (b))  // tune 0..1
constexpr int SIZE = 2;
const double W[3] = {1.0, 2, -4.5};  // tune -10..10
constexpr float GRID[SIZE][2] = {  // tune x0.5..x2
    {1.5, 2.5},
    {3.5f, 0},  // tune -8..8
};
constexpr std::array<int, 3> STEPS = {{4, 5, 6}};  // tune +-3
constexpr int LOW = 2, HIGH = 9;  // tune 0..5 | 5..20
constexpr double TWICE = 2 * LOW;
constexpr double scaled(double x) { return x * TWICE; }
static_assert(LOW < HIGH);
constexpr bool FAST = false;  // tune
struct Params {
    static constexpr double DECAY[2] = {0.5, 0.75};  // tune 0..1
    double attack = 1.5, defence = 0.5;  // tune 0..4
    int depth;
};
constexpr Params DEFAULTS{};
const Params CHOSEN = {.attack = 2.5, .depth = 3};  // tune
double evaluate(int walls, double bias = 0.125) {  // tune 0..1
    double score = 0;
    REP(i, 2) score += W[i] * walls-3 + GRID[1][i];  // tune keep | -5..5
    if constexpr (FAST) score += 7 /* tune 0..20 */ * 10;
    return score + bias;
}
int main() {
    int sized[SIZE] = {};
    std::vector<float> list = {0.5, 1.5};  // tune 0..4
    printf("%g %g %g %g %d %d %g %g ", BLEND(4, sized[0]), W[2], GRID[0][1], evaluate(2), STEPS[2], HIGH, scaled(1), list[1]);
    printf("%g %g %g %d", Params::DECAY[1], DEFAULTS.defence, CHOSEN.attack, CHOSEN.depth);
}
