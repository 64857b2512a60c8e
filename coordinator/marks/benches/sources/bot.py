WEIGHTS = [1, 3, 7, 12]  # tune
DIVISOR = 3  # tune
def evaluate(board):
    score = 0
    for _ in range(16):
        score += WEIGHTS[board & 3] + 5 * (board >> 2 & 3)  # tune 1..9 | keep | keep
        board >>= 4
    return score // DIVISOR
board, total = 1, 0
for _ in range(150000):
    board = (board * 6364136223846793005 + 1) % 2**64
    total += evaluate(board)
print(total)
