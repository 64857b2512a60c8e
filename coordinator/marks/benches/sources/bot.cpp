#include <cstdio>
constexpr int WEIGHTS[4] = {1, 3, 7, 12};  // tune
constexpr int DIVISOR = 3;  // tune
int evaluate(unsigned long long board) {
    int score = 0;
    for (int cell = 0; cell < 16; cell++, board >>= 4) {
        score += WEIGHTS[board & 3] + 5 /* tune */ * (board >> 2 & 3);
    }
    return score / DIVISOR;
}
int main() {
    unsigned long long board = 1, total = 0;
    for (int i = 0; i < 20000000; i++) total += evaluate(board = board * 6364136223846793005 + 1);
    printf("%llu", total);
}
