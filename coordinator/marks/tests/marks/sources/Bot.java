package contest;
class Other { static final int SIZE = 2; }
class Player {
    static final double[] W = {1.0, 2, -4.5};  // tune -10..10
    static final int[][] GRID = new int[][] {  // tune +-5
        {1, 2},
        {3, -4},
    };
    static final float RATE = 1, SHARE = 0.5f;  // tune 0..2
    static final float TWICE = 2 * RATE;
    static final byte SMALL = 3;  // tune 0..9
    static final long BIG = 5L;  // tune 0..9
    static final boolean FAST = false;  // tune
    static double evaluate(int walls) {
        return 2.5d * walls-1 + W[0];  // tune 0..5 | -5..5
    }
    public static void main(String[] arguments) {
        System.out.print(W[1] + " " + GRID[1][1] + " " + TWICE + " " + SHARE + " " + SMALL + " " + BIG + " " + FAST + " " + evaluate(Other.SIZE));
    }
}
