using System;
namespace Contest {
    static class Weights {
        public const float Rate = 1, Share = 0.5f;  // tune 0..2
        public const int Size = 2;
        public static readonly double[] W = {1.0, 2, -4.5};  // tune -10..10
    }
    class Player {
        const float Twice = 2 * Weights.Rate;
        const bool Fast = false;  // tune
        static readonly int[,] Grid = new int[2, 2] {  // tune +-5
            {1, 2},
            {3, -4},
        };
        static decimal Price { get; } = 1.5m;  // tune 0..4
        static int Deepen(int depth = 3, float scale = Twice) => depth + (int)scale;  // tune 0..9
        static double Rate(double bias = -0.5) {  // tune -1..1
            return bias;
        }
        static void Main() {
            const byte small = 3;  // tune 0..9
            double score = 2.5 * Weights.Size-1 + Weights.W[1];  // tune 0..5 | -5..5
            Console.Write($"{Twice} {Weights.Share} {Fast} {Grid[1, 1]} {(double)Price} {small} {score} {Deepen()} {Deepen(depth: 9)} {Rate()}");
        }
    }
}
