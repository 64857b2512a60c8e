const W: number[] = [1.0, 2.5, -4.5];  // tune -10..10
const VALUE: Record<string, number> = {  // tune x0.5..x2
  wood: 2.0,
  stone: 3.5,
};
class Bot {
  private static readonly DECAY: number = 0.75;  // tune 0..1
  evaluate(walls: number, side: 0 | 1, bias: number = 0.125): number {  // tune 0..1
    return 2.5 * walls * Bot.DECAY + W[side] + bias;  // tune 0..5
  }
}
console.log(W[2], VALUE.stone, new Bot().evaluate(2, 1), typeof readline);
