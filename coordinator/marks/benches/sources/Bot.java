class Bot {
    static final int[] WEIGHTS = {1, 3, 7, 12};  // tune
    static final int DIVISOR = 3;  // tune
    static int evaluate(long board) {
        int score = 0;
        for (int cell = 0; cell < 16; cell++, board >>>= 4) {
            score += WEIGHTS[(int) board & 3] + 5 /* tune */ * (int) (board >> 2 & 3);
        }
        return score / DIVISOR;
    }
    public static void main(String[] arguments) {
        long board = 1, total = 0;
        for (int i = 0; i < 20000000; i++) total += evaluate(board = board * 6364136223846793005L + 1);
        System.out.print(total);
    }
}
